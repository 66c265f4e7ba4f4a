// Playing a log of allocations and releases, to find what each stack allocated, what it held when
// the whole heap was largest, and what it holds at the end. Memory does not grow with the events.
#pragma once

#include "read/heaps/heap.h"

// The blocks of one size from one stack.
struct block_kind {
    uint64_t size, made, live;
    // Copying every kind at each new peak would be quadratic. So a kind saves what it held at its
    // first change after a peak, and notes that peak's size.
    uint64_t live_at_peak, saved_for_peak;
};

struct replay {
    struct heap *heap;
    VECTOR(struct block_kind) kinds;
    VECTOR(struct block_origin) origins; // by kind
    uint64_t live_bytes, peak_bytes;

    // Since the clock last moved. Only with KEEP_TIMES.
    bool is_timed;
    u32_vector made_lately;
    double time;
    uint64_t earlier_peak_bytes;
};

struct block_origin {
    uint64_t logged; // how many of the kind are in the time log
    stack_id stack;
    bool is_cut;
};

// After the heap's weights are offered.
void replay_start(struct replay *replay, struct heap *heap);
void replay_add_kind(struct replay *replay, uint64_t size, stack_id stack, bool is_cut);

// False, with nothing changed, for the release of a kind that has no live block.
static inline bool replay_event(struct replay *replay, size_t index, bool allocates) {
    struct block_kind *kind = &replay->kinds.items[index];
    if (UNLIKELY(kind->live + allocates == 0))
        return false;
    if (replay->is_timed && allocates && kind->made == replay->origins.items[index].logged)
        VECTOR_PUSH(&replay->made_lately, (uint32_t)index);
    // No branch depends on `allocates`, which cannot be predicted.
    uint64_t step = 2 * (uint64_t)allocates - 1;
    kind->live_at_peak =
        kind->saved_for_peak == replay->peak_bytes ? kind->live_at_peak : kind->live;
    kind->saved_for_peak = replay->peak_bytes;
    kind->live += step;
    kind->made += allocates;
    replay->live_bytes += step * kind->size;
    replay->peak_bytes = MAX(replay->peak_bytes, replay->live_bytes);
    return true;
}

// The events so far came before this time, in nanoseconds from the program's start.
void replay_advance(struct replay *replay, double time);
void replay_note_resident(struct replay *replay, double bytes);
// Adds everything to the heap.
void replay_finish(struct replay *replay);
void replay_free(struct replay *replay);
