#include "read/perf_script/leaves.h"

void script_leaves_free(struct script_leaves *leaves) {
    skipped_callers_free(&leaves->callers);
    vector_free(&leaves->restored);
    id_map_free(&leaves->frame_of_function);
    id_map_free(&leaves->has_restored);
}

static struct code_place place_of(const struct script_spot *spot) {
    return (struct code_place){spot->library, spot->address};
}

// On AArch64 perf has restored the caller itself.
bool script_leaves_is_frameless(struct script_leaves *leaves, struct script_spot *spot) {
    if (LIKELY(spot->knows_frame))
        return spot->is_frameless;
    if (!leaves->tried)
        leaves->graph = builder_call_graph(leaves->builder, UNWIND_X86_64);
    leaves->tried = spot->knows_frame = true;
    spot->is_frameless = leaves->graph && call_graph_is_frameless(leaves->graph, place_of(spot));
    return spot->is_frameless;
}

// In chains that it unwinds by tables, which skip nobody, perf prints addresses inside the calls
// and not after them. Looking takes a read of the binary, so the first few speak for the rest.
static bool is_return_address(struct script_leaves *leaves, const struct script_spot *spot) {
    enum { LOOKS_MAX = 64 };
    if (leaves->looks == LOOKS_MAX)
        return leaves->returns_seen > LOOKS_MAX / 2;
    if (!call_graph_function(leaves->graph, place_of(spot)))
        return false;
    bool follows_call = call_graph_follows_call(leaves->graph, place_of(spot));
    leaves->looks++;
    leaves->returns_seen += follows_call;
    return follows_call;
}

static frame_id look_for_caller(struct script_leaves *leaves, const struct script_spot *leaf,
                                const struct script_spot *next) {
    struct skipped_caller skipped =
        call_graph_skipped(leaves->graph, place_of(leaf), place_of(next));
    if (skipped.kind == SKIPPED_UNKNOWN && is_return_address(leaves, next))
        return CALLER_NOT_SHOWN;
    if (skipped.kind != SKIPPED_FOUND)
        return CALLER_NOT_SKIPPED;
    uint32_t *known = id_map_at(&leaves->frame_of_function, skipped.function);
    if (!*known) {
        struct frame frame = {.address = skipped.call,
                              .address_kind = ADDRESS_FILE_OFFSET,
                              .library = next->library,
                              .category = builder_string(leaves->builder, text_of("User"))};
        *known = profile_add_frame(leaves->builder->profile, frame);
        VECTOR_PUSH(&leaves->restored, *known);
        *id_map_at(&leaves->has_restored, next->library) = true;
    }
    return *known;
}

frame_id script_leaves_caller(struct script_leaves *leaves, const struct script_spot *leaf,
                              const struct script_spot *next, bool *is_lacking) {
    if (!next->library)
        return 0;
    uint64_t pair =
        hash_pair(hash_pair(leaf->library, leaf->address), hash_pair(next->library, next->address));
    frame_id *known = skipped_callers_answer(&leaves->callers, pair);
    *known = *known ? *known : look_for_caller(leaves, leaf, next);
    return skipped_caller_frame(*known, is_lacking);
}

static void name(struct builder *builder, frame_id id, struct text symbol) {
    struct frame *frame = &builder->profile->frames.items[id];
    struct function function = {.name = builder_native_name(builder, symbol),
                                .library = frame->library};
    if (!frame->site.function)
        frame->site.function = profile_add_function(builder->profile, function);
}

void script_leaves_learn_name(struct script_leaves *leaves, const struct script_spot *spot,
                              struct text line) {
    struct script_frame parsed;
    frame_id frame =
        id_map_get(&leaves->frame_of_function, call_graph_function(leaves->graph, place_of(spot)));
    if (frame && script_parse_frame(line, &parsed) && parsed.symbol.len)
        name(leaves->builder, frame, parsed.symbol);
}

void script_leaves_name_rest(struct script_leaves *leaves) {
    VECTOR_EACH (id, &leaves->restored) {
        const struct frame *frame = &leaves->builder->profile->frames.items[*id];
        LOCAL_BUFFER(symbol);
        if (!frame->site.function)
            call_graph_symbol(leaves->graph, (struct code_place){frame->library, frame->address},
                              &symbol);
        if (symbol.len)
            name(leaves->builder, *id, buffer_text(&symbol));
    }
}
