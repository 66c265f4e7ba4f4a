// The story of a recording: its phases and its spikes, each with the function that sets it apart.
#pragma once

#include "analysis/timeline/grid.h"
#include "analysis/totals.h"

struct episode {
    struct time_span span; // its edges are round numbers, but for the end of the recording
    double weight;
    double busy; // the mean number of cores in use; NAN if it is not known
    // The user's own if any will do. In a phase that nothing sets apart, the innermost that nearly
    // all its samples hold. 0 if it has no samples.
    function_id function;
    double share;    // of the episode's weight that has the function on its stack, from 0 to 1
    bool is_serial;  // a phase in which a threaded program uses one core
    bool is_waiting; // its threads mostly wait, and `function` is where
    size_t group;    // of a spike: its place in `repeats`
};

typedef VECTOR(struct episode) episode_list;

// All the spikes of one function.
struct repeats {
    size_t count;
    size_t longest;          // its place in `spikes`
    double duration, weight; // of them all
    double period;           // nanoseconds from start to start; 0 if they are few or irregular
};

struct episodes {
    episode_list phases;            // in order, without gaps; none only if there is no weight
    episode_list spikes;            // in order; each lies within a phase
    VECTOR(struct repeats) repeats; // by their duration, longest first
};

// The profile should have KEEP_CPU, and KEEP_TIMES or KEEP_ROUGH_TIMES; without times the result is
// empty. `functions` are the subset's totals by function, with TOTALS_TOTAL, or NULL if the caller
// has none. The result is the same on every run.
struct episodes episodes_find(const struct subset *subset, const struct totals *functions);
void episodes_free(struct episodes *episodes);

static inline double episode_duration(const struct episode *episode) {
    return episode->span.end - episode->span.start;
}
