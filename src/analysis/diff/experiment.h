// The figures that the statistics of a diff work on: runs, and what each recorded of each row.
#pragma once

#include "base/vector.h"

enum side { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT };

struct measure {
    double weight;
    double squares; // the sampling variance of `weight`: the sum of each sample's weight squared
};

static inline void measure_add(struct measure *sum, struct measure part) {
    sum->weight += part.weight;
    sum->squares += part.squares;
}

// What one run recorded of one row.
struct reading {
    uint32_t row, run;
    struct measure measure;
};

// Sparse, since most rows of many runs are in few of them. Start with zeros, push the readings in
// the order of their runs, and finish.
struct reading_table {
    VECTOR(struct reading) readings; // once finished: by row, then by run
    size_t row_count;
    size_t *first; // by row, and one more: where its readings start
};

// Adds up the readings that share a row and run.
void reading_table_finish(struct reading_table *table, size_t row_count);
void reading_table_free(struct reading_table *table);

struct measured_run {
    struct measure whole;
    double sample_weight; // the mean; 0 if it is unknown, or if nothing was sampled
};

struct experiment {
    const struct measured_run *runs; // those of "before" first
    size_t run_counts[SIDE_COUNT];   // at least 1 each
    struct reading_table self;       // rows that divide each run between them
    bool paired;       // the n-th runs of the sides belong together, so their numbers are equal
    bool shares;       // compare percentages of each side's weight, not means per run
    bool counts_known; // otherwise `squares` mean nothing, and only the runs' spread is evidence
    bool additive;     // compare differences, not ratios: no busy machine multiplies bytes
    bool has_negative; // some weight is below zero; needs `additive`
};

static inline size_t experiment_run_count(const struct experiment *experiment) {
    return experiment->run_counts[SIDE_BEFORE] + experiment->run_counts[SIDE_AFTER];
}

static inline enum side experiment_side(const struct experiment *experiment, size_t run) {
    return run < experiment->run_counts[SIDE_BEFORE] ? SIDE_BEFORE : SIDE_AFTER;
}

// What a side's summed weight is multiplied by to give its figure.
double experiment_scale(const struct experiment *experiment, enum side side);
