// The noise that rows have in common, which many rows show better than one: the factor by which
// the machine slowed each run, and how much more than sampling a typical row varies.
#pragma once

#include "analysis/diff/contrast.h"

struct drift {
    bool known; // there are enough steady rows to tell; otherwise the rest is zeros
    // Like the gauge's, but it also divides each run by its factor. NULL for shares, which have
    // none.
    double *to_figure;
    struct contrast factor; // between the sides; with one run a side, it has no variance
    // Variances of an effect, beyond sampling: in all, and once the factors are taken out.
    double excess, own_excess;
};

// Where counts are unknown, this first sets the gauge's `dispersion`.
struct drift drift_measure(struct gauge *gauge);
void drift_free(struct drift *drift);
