// The weight `wall`: the gap since a thread's previous sample, of which any sleep goes to
// "[waiting]".
#pragma once

#include "read/firefox/document.h"

// The sleeps of a wall weight that is not the default. They are added after all of a file's
// samples, so that the weights that lack their rows have no gaps, and a subset can borrow those.
struct late_sleeps {
    struct time_log log; // an entry's `row` is its thread
    weight_id column;
};

// Goes through one thread's samples in order.
struct wall_clock {
    struct builder *builder;
    const struct firefox_meta *meta;
    struct late_sleeps *sleeps;
    weight_id column;
    thread_id thread;
    bool counts_samples; // else a row is one sample, whatever it weighs
    bool has_begun;
    double latest; // the highest time so far
};

// Cells of the next rows. Times are in nanoseconds; the others are the file's, or NAN.
struct wall_rows {
    const double *times, *weights, *cpu_deltas;
    size_t len;
};

void wall_clock_weigh(struct wall_clock *clock, struct wall_rows rows, double *walls);
void late_sleeps_add(const struct late_sleeps *sleeps, struct builder *builder);
