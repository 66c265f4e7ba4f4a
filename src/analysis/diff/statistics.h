// Tells change from noise in many rows at once. The intervals hold together: between runs of one
// program, the chance that any of them leaves out zero is under 5%. docs/diff.md has the method.
#pragma once

#include "base/common.h"

enum side { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT };
enum verdict { VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER };
enum { ENOUGH_RUNS = 6 }; // of both sides together, for their spread to be trusted

// What one run recorded of one row.
struct measure {
    double weight;
    double squares; // the sum of each sample's weight squared: the variance of `weight`
};

struct measured_run {
    enum side side;
    struct measure whole;
    double sample_weight; // the mean
    const struct measure *rows;
};

struct experiment {
    const struct measured_run *runs; // at least one of each side
    size_t run_count, row_count;
    bool shares;       // compare percentages of each side's weight, not means per run
    bool counts_known; // otherwise `squares` mean nothing, and only the runs' spread is evidence
};

struct estimate {
    double before, after, delta;
    double low, high;     // of the delta; NAN if the noise cannot be estimated
    enum verdict verdict; // "same" exactly when the interval does not leave out zero
    bool tested;          // there was enough evidence for a change to show
};

// Half of the interval: about the smallest change that would have been significant.
static inline double estimate_margin(const struct estimate *estimate) {
    return (estimate->high - estimate->low) / 2;
}

// What a side's summed weight is multiplied by to give its figure.
double statistics_scale(const struct experiment *experiment, enum side side);

// Fills one estimate for each row, and one more after them for the whole profile.
void statistics_compare(const struct experiment *experiment, struct estimate *estimates);
