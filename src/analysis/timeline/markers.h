// The markers and counters that a selection leaves, summed up. They follow the filters on threads
// and on time; those on stacks and tags do not concern them. Times count from the first sample.
#pragma once

#include "select/subset.h"

// What the profile must have kept, beside times.
enum { MARKER_TOTALS_KEEP = KEEP_MARKERS | KEEP_THREAD_IDS };

// The markers of one name. Of one that a time filter cuts, only the part inside counts.
struct marker_total {
    string_id name;
    size_t count, incomplete;
    double total; // of the durations, even where they overlap
    double longest_start, longest;
    string_id longest_detail;
};

struct counter_range {
    const struct counter_series *counter;
    size_t readings;
    double min, max, first, last;
    double first_time, last_time;
};

struct marker_totals {
    VECTOR(struct marker_total) markers;   // by total, then by count
    VECTOR(struct counter_range) counters; // in the file's order
};

struct marker_totals marker_totals_compute(const struct subset *subset);
void marker_totals_free(struct marker_totals *totals);

// The single markers behind those totals, cut in the same way. The caller frees them.
typedef VECTOR(struct marker) marker_list;
marker_list markers_select(const struct subset *subset);
