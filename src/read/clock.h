// One clock for all the weights of a file, so that a range of time means the same moments in each.
#pragma once

#include "read/builder.h"

// The times of the samples of the file's own weight, kept or not. A zeroed one has none.
struct file_clock {
    bool is_set;
    double first, last;
};

static inline void file_clock_note(struct file_clock *clock, double time) {
    *clock = (struct file_clock){true, clock->is_set ? MIN(clock->first, time) : time,
                                 clock->is_set ? MAX(clock->last, time) : time};
}

// Once all samples are in. Every weight then counts time from `first`, even one that has earlier
// samples, and lasts at least until `last`.
void builder_set_clock(struct builder *builder, struct file_clock clock);
