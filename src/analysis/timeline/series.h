// Weight over time: of the whole subset, and of chosen groups.
#pragma once

#include "analysis/timeline/grid.h"
#include "analysis/totals.h"

struct series_question {
    struct grouping_key key;
    const struct totals *totals; // of the same subset and key
    const u32_vector *groups;    // indexes into them
    bool inclusive;              // total weight, in place of self weight
    size_t slices;               // at least 1
};

// Each array has an entry for each slice of the grid.
struct series {
    struct time_grid grid;
    double *weights;
    double *busy;     // the mean number of cores in use; NAN if it is not known
    double mean_busy; // likewise, over all slices
    double *of_groups;
};

// The profile should have KEEP_TIMES or KEEP_ROUGH_TIMES.
struct series series_compute(const struct subset *subset, struct series_question question);
void series_free(struct series *series);

// `place` is the group's among the question's.
static inline double *series_of_group(const struct series *series, size_t place) {
    return series->of_groups + place * series->grid.count;
}
