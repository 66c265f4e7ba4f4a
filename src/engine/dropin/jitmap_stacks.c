#include "engine/dropin/jitmap_stacks.h"

#include "read/folded/lines.h"

struct mapped_frame {
    string_id name;
    size_t instruction; // counted from 1; 0 if none starts at the address
};

// One depth of the stack that is being read.
struct mapped_step {
    stack_id stack;
    size_t instruction;
    size_t marked; // the depth of the nearest step, this or an outer one, that has an instruction
};

static size_t find_instruction(struct mapped_stacks *stacks, const struct code_piece *piece,
                               uint64_t address) {
    const struct asm_function *function =
        asm_dump_function(stacks->dump, piece->start, code_map_text(stacks->map, piece->name));
    const struct asm_instruction *found =
        function ? asm_dump_instruction(stacks->dump, function, address) : NULL;
    return found ? (size_t)(found - stacks->dump->instructions.items) + 1 : 0;
}

// With `inside_call`, the address may be one less than that of an instruction: readers move return
// addresses back.
static bool map_address(struct mapped_stacks *stacks, uint64_t address, bool inside_call,
                        struct mapped_frame *frame) {
    const struct code_piece *piece = code_map_find(stacks->map, address);
    if (!piece)
        return false;
    uint32_t *seen = id_map_at(&stacks->seen_addresses, address);
    stacks->reused_count += !*seen && code_map_is_reused(stacks->map, address);
    *seen = true;
    LOCAL_BUFFER(name);
    buffer_printf(&name, "lp`%s@%" PRIx64, code_map_text(stacks->map, piece->name).data,
                  piece->start);
    frame->name = string_pool_intern(&stacks->names, buffer_text(&name));
    frame->instruction = find_instruction(stacks, piece, address);
    if (!frame->instruction && inside_call)
        frame->instruction = find_instruction(stacks, piece, address + 1);
    return true;
}

static void start(struct mapped_stacks *stacks) {
    stack_tree_init(&stacks->tree);
    VECTOR_EXTEND(&stacks->path, 1);
    VECTOR_EXTEND(&stacks->instruction_counts, stacks->dump->instructions.len);
}

static void descend(struct mapped_stacks *stacks, struct mapped_frame frame) {
    struct mapped_step outer = VECTOR_LAST(&stacks->path);
    struct mapped_step step = {stack_tree_child(&stacks->tree, outer.stack, (frame_id)frame.name),
                               frame.instruction,
                               frame.instruction ? stacks->path.len : outer.marked};
    VECTOR_PUSH(&stacks->path, step);
}

// Like the script, counts an instruction at any depth, and once for each time it occurs.
static void count_path(struct mapped_stacks *stacks, double count) {
    const struct mapped_step *path = stacks->path.items;
    struct mapped_step leaf = VECTOR_LAST(&stacks->path);
    for (size_t depth = leaf.marked; depth; depth = path[depth - 1].marked)
        stacks->instruction_counts.items[path[depth].instruction - 1] += count;
    VECTOR_EXTEND(&stacks->line_of_stack, stacks->tree.nodes.len);
    uint32_t *line = &stacks->line_of_stack.items[leaf.stack];
    if (!*line) {
        VECTOR_PUSH(&stacks->lines, (struct mapped_line){.stack = leaf.stack});
        *line = (uint32_t)stacks->lines.len;
    }
    stacks->lines.items[*line - 1].count += count;
}

static uint32_t add_spelled_frame(struct mapped_stacks *stacks, struct text spelled) {
    struct mapped_frame frame = {0};
    uint64_t address;
    if (!text_starts_with(spelled, "0x") || !text_to_hex(text_trim(spelled), &address) ||
        !map_address(stacks, address, false, &frame))
        frame.name = string_pool_intern(&stacks->names, spelled);
    VECTOR_PUSH(&stacks->frames, frame);
    return (uint32_t)stacks->frames.len;
}

static void visit_line(void *context, const struct folded_line *line) {
    struct mapped_stacks *stacks = context;
    stacks->path.len = line->shared + 1;
    for (size_t i = 0; i < line->frame_count; i++) {
        struct spelling *spelling = line->frames[i];
        if (!spelling->meaning)
            spelling->meaning = add_spelled_frame(stacks, spelling_text(spelling));
        descend(stacks, stacks->frames.items[spelling->meaning - 1]);
    }
    count_path(stacks, line->counts.count);
}

bool mapped_stacks_read_folded(struct mapped_stacks *stacks, struct input *in,
                               struct warnings *warnings) {
    start(stacks);
    SCOPED(folded_lines_free) struct folded_lines lines = {.visit = visit_line, .context = stacks};
    if (!folded_lines_read(in, &lines))
        return false;
    if (lines.skipped.count)
        warnings_add(warnings, "skipped-lines", "%s: " SKIPPED_LINES_FORMAT "; " FOLDED_LINE_HINT,
                     in->path, SKIPPED_LINES_ARG(lines.skipped));
    if (input_cut_cause(in))
        warnings_add(warnings, "cut-short", "%s: %s; it was read that far", in->path,
                     input_cut_cause(in));
    return true;
}

// A semicolon or a line end would split the frame.
static string_id fold_name(struct mapped_stacks *stacks, struct text name) {
    LOCAL_BUFFER(folded);
    buffer_add(&folded, name);
    for (size_t i = 0; i < folded.len; i++) {
        if (folded.data[i] == ';')
            folded.data[i] = ':';
        else if (char_is_space(folded.data[i]))
            folded.data[i] = ' ';
    }
    return string_pool_intern(&stacks->names, buffer_text(&folded));
}

static void add_subset_frame(struct mapped_stacks *stacks, const struct subset *subset,
                             frame_id id) {
    const struct frame *frame = &subset->frames[id];
    struct mapped_frame mapped;
    if (frame->address_kind == ADDRESS_ABSOLUTE &&
        map_address(stacks, frame->address, true, &mapped)) {
        VECTOR_PUSH(&stacks->frames, mapped);
        return;
    }
    for (uint32_t level = 0; level < subset_depth(subset, id); level++) {
        const char *name =
            profile_function_name(subset->profile, subset_site(subset, id, level)->function);
        VECTOR_PUSH(&stacks->frames, (struct mapped_frame){fold_name(stacks, text_of(name)), 0});
    }
}

void mapped_stacks_fold_subset(struct mapped_stacks *stacks, const struct subset *subset) {
    start(stacks);
    // The subset's frame `id` becomes the mapped frames from ends[id - 1] up to ends[id].
    OWNED size_t *ends = NEW_ZEROED(size_t, subset->frame_count);
    for (frame_id id = 1; id < subset->frame_count; id++) {
        add_subset_frame(stacks, subset, id);
        ends[id] = stacks->frames.len;
    }
    SCOPED(vector_free) u32_vector leaf_first = {0};
    for (size_t row = 0; row < subset->row_count; row++) {
        for (stack_id at = subset->rows[row].stack; at; at = subset->nodes[at].parent)
            VECTOR_PUSH(&leaf_first, subset->nodes[at].frame);
        stacks->path.len = 1;
        while (leaf_first.len) {
            frame_id id = leaf_first.items[--leaf_first.len];
            for (size_t i = ends[id - 1]; i < ends[id]; i++)
                descend(stacks, stacks->frames.items[i]);
        }
        count_path(stacks, subset->weights[row]);
    }
}

void mapped_stacks_free(struct mapped_stacks *stacks) {
    vector_free(&stacks->instruction_counts);
    string_pool_free(&stacks->names);
    vector_free(&stacks->frames);
    id_map_free(&stacks->seen_addresses);
    stack_tree_free(&stacks->tree);
    vector_free(&stacks->path);
    vector_free(&stacks->lines);
    vector_free(&stacks->line_of_stack);
}
