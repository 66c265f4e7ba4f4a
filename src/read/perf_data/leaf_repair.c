#include "read/perf_data/leaf_repair.h"

enum {
    AARCH64_LINK_REGISTER = 30,
    SKID_CALLS_MAX = 3, // that code enters between a precise sample and its interrupt
};

// Arm signs return addresses in their upper bits.
static const uint64_t AARCH64_ADDRESS_MASK = ((uint64_t)1 << 48) - 1;

enum frame_state { STATE_UNKNOWN, STATE_FRAMED, STATE_FRAMELESS };

void leaf_repair_free(struct leaf_repair *repair) {
    vector_free(&repair->states);
    vector_free(&repair->functions);
    skipped_callers_free(&repair->callers);
}

static struct builder *builder_of(const struct leaf_repair *repair) {
    return repair->frames->machine->recording->builder;
}

static bool has_graph(struct leaf_repair *repair, const struct event *event) {
    if (UNLIKELY(!repair->tried)) {
        const struct recording *recording = repair->frames->machine->recording;
        enum unwind_machine machine = recording_machine(recording, event);
        if (machine)
            repair->graph = builder_call_graph(recording->builder, machine);
        repair->tried = true;
    }
    return repair->graph;
}

static struct code_place place_of(const struct leaf_repair *repair, frame_id id) {
    const struct frame *frame = &builder_of(repair)->profile->frames.items[id];
    bool in_file = frame->address_kind == ADDRESS_FILE_OFFSET;
    return (struct code_place){in_file ? frame->library : 0, frame->address};
}

static bool is_frameless(struct leaf_repair *repair, frame_id frame) {
    VECTOR_EXTEND(&repair->states, (size_t)frame + 1);
    uint8_t *state = &repair->states.items[frame];
    if (UNLIKELY(*state == STATE_UNKNOWN))
        *state = call_graph_is_frameless(repair->graph, place_of(repair, frame)) ? STATE_FRAMELESS
                                                                                 : STATE_FRAMED;
    return *state == STATE_FRAMELESS;
}

static uint32_t function_of(struct leaf_repair *repair, frame_id frame) {
    VECTOR_EXTEND(&repair->functions, (size_t)frame + 1);
    uint32_t *known = &repair->functions.items[frame];
    if (UNLIKELY(!*known))
        *known = 1 + call_graph_function(repair->graph, place_of(repair, frame));
    return *known - 1;
}

// Puts one frame in place of `count` frames from `at` on.
static void splice(u32_vector *path, size_t at, size_t count, frame_id frame) {
    VECTOR_RESERVE(path, path->len + 1);
    if (count != 1)
        memmove(&path->items[at + 1], &path->items[at + count],
                (path->len - at - count) * sizeof *path->items);
    path->items[at] = frame;
    path->len = path->len + 1 - count;
}

// 0 unless the sample is of 64-bit Arm code and holds that register.
static uint64_t link_register(const struct leaf_repair *repair, const struct perf_sample *sample) {
    uint64_t mask = sample->event->user_registers, bit = (uint64_t)1 << AARCH64_LINK_REGISTER;
    if (!(mask & bit) || !sample->registers_are_64_bit ||
        recording_machine(repair->frames->machine->recording, sample->event) != UNWIND_AARCH64)
        return 0;
    struct cursor values = sample->registers;
    cursor_take(&values, fields_size(mask, bit - 1));
    return cursor_u64(&values) & AARCH64_ADDRESS_MASK;
}

static frame_id look_for_caller(struct leaf_repair *repair, frame_id leaf, frame_id next) {
    struct code_place return_address = place_of(repair, next);
    return_address.offset++;
    // A walk that has gone astray is cut short, which is another fault.
    if (!builder_of(repair)->profile->frames.items[next].library)
        return CALLER_NOT_SKIPPED;
    struct skipped_caller skipped =
        call_graph_skipped(repair->graph, place_of(repair, leaf), return_address);
    if (skipped.kind != SKIPPED_FOUND)
        return skipped.kind == SKIPPED_NOTHING ? CALLER_NOT_SKIPPED : CALLER_NOT_SHOWN;
    struct frame frame = {.address = skipped.call,
                          .address_kind = ADDRESS_FILE_OFFSET,
                          .library = return_address.library,
                          .category = repair->frames->user_category};
    return builder_frame(builder_of(repair), frame);
}

bool leaf_repair_restore_caller(struct leaf_repair *repair, const struct frame_context *context,
                                const struct perf_sample *sample, u32_vector *path,
                                size_t user_start) {
    frame_id leaf = path->items[user_start];
    if (!has_graph(repair, sample->event) || !is_frameless(repair, leaf))
        return true;
    frame_id next = user_start + 1 < path->len ? path->items[user_start + 1] : 0;
    uint64_t link = link_register(repair, sample);
    frame_id caller = CALLER_NOT_SKIPPED;
    if (link) {
        frame_id linked = frames_find(repair->frames, context, MODE_USER, link - 1);
        caller = linked == next ? caller : linked;
    } else if (next) {
        frame_id *known = skipped_callers_answer(&repair->callers, id_pair(leaf, next));
        caller = *known = *known ? *known : look_for_caller(repair, leaf, next);
    }
    bool is_lacking;
    if (skipped_caller_frame(caller, &is_lacking))
        splice(path, user_start + 1, 0, caller);
    return !is_lacking;
}

// How many frames from `first` on did not yet exist at the sampled address, or stand for it.
// Meanwhile its function may have called others, or returned.
static size_t count_later_frames(struct leaf_repair *repair, const u32_vector *path, size_t first,
                                 frame_id sampled) {
    uint32_t function = repair->graph ? function_of(repair, sampled) : 0;
    size_t count = function ? MIN(path->len - first, SKID_CALLS_MAX + 1) : 0;
    for (size_t i = 0; i < count; i++)
        if (function_of(repair, path->items[first + i]) == function)
            return i + 1;
    for (size_t i = 0; i < count; i++)
        if (call_graph_calls(repair->graph, function_of(repair, path->items[first + i]), function))
            return i;
    return 1;
}

void leaf_repair_put_sampled_first(struct leaf_repair *repair, const struct frame_context *context,
                                   const struct perf_sample *sample, u32_vector *path,
                                   size_t *user_start) {
    frame_id sampled = frames_find(repair->frames, context, sample->mode, sample->address);
    if (LIKELY(path->len && path->items[0] == sampled))
        return;
    bool in_user = sample->mode == MODE_USER;
    size_t first = in_user ? *user_start : 0; // the kernel was entered after the sample
    size_t end = in_user ? path->len : *user_start;
    size_t later = 0;
    if (first < end && (sample->is_precise || path->items[first] == sampled)) {
        has_graph(repair, sample->event);
        later = count_later_frames(repair, path, first, sampled);
    }
    splice(path, 0, first + later, sampled);
    *user_start = in_user ? 0 : *user_start + 1 - later;
}
