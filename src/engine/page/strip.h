// The page's time strip: what each thread did when, and where a range may start and end.
#pragma once

#include "analysis/timeline/episodes.h"
#include "analysis/timeline/markers.h"

enum { STRIP_MARKERS_MAX = 2000, STRIP_EDGES_MAX = 255, ACTIVITY_BINS = 240 };

// Start zeroed, and cover each weight.
struct strip {
    struct time_span span;
    // These two are of the default weight.
    struct episodes episodes;
    marker_list markers;            // the longest, and in that order
    size_t marker_count;            // of all
    VECTOR(struct time_span) cited; // by findings
};

// Whether a range of time can be chosen of it.
bool strip_suits(const struct subset *subset);
void strip_cover(struct strip *strip, const struct subset *subset);
// `known` are the subset's episodes, which the strip takes over; or zeroed; or NULL.
void strip_find_events(struct strip *strip, const struct subset *subset, struct episodes *known);
void strip_free(struct strip *strip);

static inline bool strip_exists(const struct strip *strip) {
    return strip->span.end > strip->span.start;
}

// Where the slices start, in whole nanoseconds and ascending; the last has no end. Up to `steps` of
// them are `*step` apart, and the others are the ends of findings, episodes and long markers.
double_vector strip_edges(const struct strip *strip, size_t steps, double *step);

struct activity_lane {
    thread_id thread;
    double sum;
    double bins[ACTIVITY_BINS];
};

// Time on a core where that is known, as in `timeline`, and else the weight.
struct activity {
    bool is_busy;
    VECTOR(struct activity_lane) lanes; // of the heaviest threads, in that order
    struct activity_lane *rest;         // all other threads; NULL if there are none
};

// Whether they are two weights of the same samples, and both would show their time on a core.
bool activity_is_shared(const struct subset *a, const struct subset *b);
struct activity activity_compute(const struct subset *subset, struct time_span span);
void activity_free(struct activity *activity);
