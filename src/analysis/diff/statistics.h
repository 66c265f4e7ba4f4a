// Tells change from noise in many rows at once. The intervals hold together: between runs of one
// program, the chance that any of them leaves out zero is under 5%. docs/diff.md has the method.
#pragma once

#include "analysis/diff/experiment.h"

enum verdict { VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER };
enum { ENOUGH_RUNS = 6 }; // of both sides together, for their spread to be trusted

struct estimate {
    double before, after, delta;
    double low, high;     // of the delta; NAN if the noise cannot be estimated
    enum verdict verdict; // "same" exactly when the interval does not leave out zero
    bool tested;          // there was enough evidence for a change to show
    uint16_t runs_needed; // a side, to show such a delta four times in five; at most RUNS_MANY
    double typical;       // the delta by the ratios of the runs, which one slow run sways less
};

enum { RUNS_MANY = 1000 };

// Half of the interval: about the smallest change that would have been significant.
static inline double estimate_margin(const struct estimate *estimate) {
    return (estimate->high - estimate->low) / 2;
}

// The whole, the rows and the callers each have their own part of the 5%.

struct estimate statistics_compare_whole(const struct experiment *experiment);

// Fills an estimate for each row of `rows`, which may be the experiment's own, and of `callers`,
// which may have none.
void statistics_compare_rows(const struct experiment *experiment, const struct reading_table *rows,
                             struct estimate *of_rows, const struct reading_table *callers,
                             struct estimate *of_callers);

// The test of the whole, for a figure that each run has one of, such as its wall time. Both arrays
// have `pairs` figures, none negative. A single pair gives no interval.
struct estimate statistics_compare_pairs(const double *before, const double *after, size_t pairs);
