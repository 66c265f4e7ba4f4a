#include "read/chrome/call_frames.h"

#include "names/anonymous.h"

// V8 says where a function starts, not where it made its call, so the site has no line.
static frame_id add_frame(struct builder *builder, const struct script_function *from) {
    string_id name = from->name ? from->name : builder_string(builder, text_of("(anonymous)"));
    struct function function = {.name = name,
                                .file = from->file,
                                .line = from->line,
                                .column = from->column,
                                .by_position =
                                    name_is_anonymous(profile_text(builder->profile, name)),
                                .has_start = true};
    struct site site = {profile_add_function(builder->profile, function), function.file, 0};
    return builder_frame(builder, (struct frame){.site = site});
}

struct call_frames call_frames_make(struct node_parser *parser) {
    struct builder *builder = parser->builder;
    size_t count = parser->functions.len;
    naming_map_functions(builder->naming, builder->profile, parser->functions.items, count);
    struct call_frames frames = {parser, NEW_ZEROED(frame_id, count + 1)};
    for (size_t i = 0; i < count; i++)
        frames.of_function[i + 1] = add_frame(builder, &parser->functions.items[i]);
    return frames;
}

void call_frames_assign(const struct call_frames *frames, struct node_tree *tree) {
    struct builder *builder = frames->parser->builder;
    VECTOR_EACH (ticks, &tree->line_ticks) {
        uint32_t number = node_tree_at(tree, ticks->node)->function;
        struct frame frame = builder->profile->frames.items[frames->of_function[number]];
        naming_map_line(builder->naming, builder->profile,
                        &frames->parser->functions.items[number - 1], ticks->line, &frame.site);
        ticks->frame = builder_frame(builder, frame);
    }
    VECTOR_EACH (node, &tree->nodes) {
        node->frame = frames->of_function[node->function];
    }
}

void call_frames_free(struct call_frames *frames) {
    memory_free(frames->of_function);
}

void call_frames_assign_all(struct node_parser *parser, struct node_tree *tree) {
    SCOPED(call_frames_free) struct call_frames frames = call_frames_make(parser);
    call_frames_assign(&frames, tree);
}
