#include "read/heaps/replay.h"

#include "read/builder_markers.h"

// Only allocations have times. What is in use is the state at one moment.
static void note_time(const struct replay *replay) {
    struct builder *builder = replay->heap->builder;
    VECTOR_EACH (kept, &builder->kept) {
        if (kept->offer <= ALLOC_OBJECTS)
            builder_note_time(builder, kept->column, replay->time);
    }
    builder_source(builder)->duration = replay->time;
}

void replay_start(struct replay *replay, struct heap *heap) {
    replay->heap = heap;
    replay->is_timed = builder_keeps(heap->builder, KEEP_TIMES);
    note_time(replay);
}

void replay_add_kind(struct replay *replay, uint64_t size, stack_id stack, bool is_cut) {
    VECTOR_PUSH(&replay->kinds, (struct block_kind){.size = size});
    VECTOR_PUSH(&replay->origins, (struct block_origin){.stack = stack, .is_cut = is_cut});
}

static void log_allocations(struct replay *replay, double duration) {
    struct builder *builder = replay->heap->builder;
    VECTOR_EACH (index, &replay->made_lately) {
        const struct block_kind *kind = &replay->kinds.items[*index];
        struct block_origin *origin = &replay->origins.items[*index];
        struct sample sample = {
            .stack = origin->stack, .time = replay->time, .duration = duration, .has_time = true};
        sample.count = (double)(kind->made - origin->logged);
        origin->logged = kind->made;
        VECTOR_EACH (kept, &builder->kept) {
            sample.column = kept->column;
            sample.weight = sample.count * (kept->offer == ALLOC_SPACE ? (double)kind->size : 1);
            if (kept->offer <= ALLOC_OBJECTS)
                builder_log_times(builder, &sample, 1);
        }
    }
    replay->made_lately.len = 0;
}

static void add_reading(const struct replay *replay, const char *name, double time, double bytes) {
    struct builder *builder = replay->heap->builder;
    if (!builder_keeps(builder, KEEP_MARKERS))
        return;
    struct counter_series counter = {builder_string(builder, text_of(name)), .unit = UNIT_BYTES};
    builder_add_reading(builder, counter, time, bytes);
}

void replay_advance(struct replay *replay, double time) {
    time = MAX(time, replay->time);
    log_allocations(replay, time - replay->time);
    if (replay->peak_bytes > replay->earlier_peak_bytes)
        add_reading(replay, "heap", (replay->time + time) / 2, (double)replay->peak_bytes);
    add_reading(replay, "heap", time, (double)replay->live_bytes);
    replay->earlier_peak_bytes = replay->peak_bytes;
    replay->time = time;
    note_time(replay);
}

void replay_note_resident(struct replay *replay, double bytes) {
    add_reading(replay, "resident memory", replay->time, bytes);
}

void replay_finish(struct replay *replay) {
    replay_advance(replay, replay->time);
    for (size_t i = 0; i < replay->kinds.len; i++) {
        const struct block_kind *kind = &replay->kinds.items[i];
        const struct block_origin *origin = &replay->origins.items[i];
        bool is_saved = kind->saved_for_peak == replay->peak_bytes;
        double size = (double)kind->size, made = (double)kind->made, live = (double)kind->live;
        double at_peak = is_saved ? (double)kind->live_at_peak : live;
        struct heap_amounts amounts = {
            {made * size, made, live * size, live, at_peak * size, at_peak}};
        heap_add(replay->heap, origin->stack, &amounts, origin->is_cut);
    }
}

void replay_free(struct replay *replay) {
    vector_free(&replay->kinds);
    vector_free(&replay->origins);
    vector_free(&replay->made_lately);
}
