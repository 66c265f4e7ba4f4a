// A short time log for a long thread. Each run of a few samples becomes one entry, with the weight
// of them all and the time and stack of one that is drawn by weight. So the weight over time stays
// right, and each stack's is right on average.
#pragma once

#include "read/firefox/stack_sums.h"

enum { THINNED_ENTRIES = 16384 }; // a thread keeps at least this many

struct thinner {
    struct builder *builder;
    const stack_id *stacks; // by the file's own row
    struct sample common;   // the column, thread and state
    bool weighs_cpu;
    double cpu_unit;   // nanoseconds
    size_t run_len;    // in samples
    double run_length; // in milliseconds: a run ends after this long, so that it spans no sleep
    uint64_t chance;   // any number to begin with
};

// Logs the rows that were taken. `times` has the milliseconds of all the span's rows.
void thinner_add(struct thinner *thinner, const struct summed_span *span, const double *times);
