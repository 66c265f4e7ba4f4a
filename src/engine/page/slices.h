// A subset's weight by row and by slice of time, from one pass over its samples.
#pragma once

#include "select/subset.h"

// The weight of a row's samples in one slot. A pair may come more than once.
struct slice_part {
    uint32_t row, slot;
    double weight;
};

// A sample that lasts across an edge. --time rounds the part that it keeps, so parts do not add up.
struct long_sample {
    uint32_t row;
    double from, to, kept;   // what the subset has of it, and the weight of that
    double weight, duration; // of the whole sample
};

typedef VECTOR(struct long_sample) long_samples;

struct slices {
    const double_vector *edges; // ascending; NULL in zeroed slices
    VECTOR(struct slice_part) parts;
    long_samples long_samples;
};

// Slot 0 holds what is in no range of time, and slot N + 1 the slice that starts at edge N.
// Samples come nearly in order, so the search starts from a slot that is `near`.
static inline uint32_t slot_find(const double_vector *edges, double time, uint32_t near) {
    while (near > 0 && !(time >= edges->items[near - 1]))
        near--;
    while (near < edges->len && time >= edges->items[near])
        near++;
    return near;
}

static inline bool slot_is_outlasted(const double_vector *edges, uint32_t slot, double end) {
    return slot < edges->len && end > edges->items[slot];
}

// It borrows the edges.
struct slices slices_make(const struct subset *subset, const double_vector *edges);
// Replaces each of the subset's rows with its entry in `rows`, and sorts both lists by that.
void slices_renumber(struct slices *slices, const uint32_t *rows, size_t row_count);
void slices_free(struct slices *slices);
