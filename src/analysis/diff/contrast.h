// What one row's own readings say about it: its figures, their sampling error, and how the sides
// differ beside the spread between their runs.
#pragma once

#include "analysis/diff/experiment.h"

// Measures the rows of one experiment.
struct gauge {
    const struct experiment *experiment;
    struct side_summary {
        struct measure whole;
        double scale;
        double grain; // what one sample adds to the side's figure
    } sides[SIDE_COUNT];
    size_t freedom;    // of the spread between runs; 0 with one run a side
    double *to_figure; // by run: turns its weight into a figure of its own
    // Where counts are unknown: the sampling variance of a delta, for each unit of a row's size.
    double dispersion;
    double_vector scratch;
};

struct gauge gauge_make(const struct experiment *experiment);
void gauge_free(struct gauge *gauge);

struct row_figures {
    const struct reading *readings;
    size_t reading_count;
    double before, after;
    double size;     // the mean of both, without signs
    double sampling; // the variance of the delta that sampling explains
    double shift;    // added to a figure before its logarithm is taken, so that zero has one
};

struct row_figures gauge_row(const struct gauge *gauge, const struct reading_table *table,
                             size_t row);

// A relative change: the logarithm of a ratio, or in an additive experiment a part of `size`.
struct contrast {
    double effect;
    double variance; // of the effect, as the runs show it
};

// `to_figure` is the gauge's, or one that also takes out a factor of each run. Needs freedom.
struct contrast gauge_contrast(struct gauge *gauge, const struct row_figures *row,
                               const double *to_figure);

// Turns a variance of the row's delta into one of its effect.
static inline double row_relative(const struct row_figures *row, double variance) {
    double size = row->size + row->shift;
    return size > 0 ? variance / size / size : 0;
}
