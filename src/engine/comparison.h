// The two sides of a diff, each file loaded as a run of its own, compared and checked for health.
#pragma once

#include "analysis/diff/diff.h"
#include "engine/session_store.h"
#include "engine/spans.h"

struct comparison_question {
    struct profile_files sides[SIDE_COUNT]; // each needs a file
    // A side's own, in place of the comparison's: with another time range, say. May be NULL.
    const struct request *requests[SIDE_COUNT];
    struct span_question spans;
    struct diff_options options;
    bool keep_runs;              // else each run is freed as soon as it can be
    struct session_store *store; // may be NULL
};

struct comparison_run {
    struct session *session; // NULL where the query is of the other side's
    struct query query;
    string_vector hide; // private: the request's patterns, and one more
};

struct comparison_side {
    const char *const *paths;
    size_t run_count;
    struct comparison_run *runs; // one for each path; zeros unless the question has `keep_runs`

    // The rest is private.
    struct session *base;   // holds the naming that the runs share
    double inlined_percent; // the most of any run
    // Whether any run has samples left: after the filters on threads, times and tags; after all.
    bool has_chosen_threads, has_rows;
    const struct harness *harness; // of benchmarks, which one of its runs was made with; or NULL
};

// Declare as `SCOPED(comparison_free) struct comparison comparison = {0}`.
struct comparison {
    const struct request *request;
    struct comparison_side sides[SIDE_COUNT];
    struct diff diff; // `diff.changes` are the rows, and `diff.scales` each side's scale
    struct spans spans;

    enum unit unit;
    const char *weight;    // its name in the first run
    double interval;       // between samples, in the first run that tells
    const char *empty_run; // a file whose weight is empty, whatever the filters; or NULL
    bool empty_run_has_samples;
    struct warnings warnings; // of the method, and of each run with its side
    struct arena text;
};

// The requests and the paths must outlive the comparison.
bool comparison_open(struct comparison *comparison, const struct request *request,
                     const struct comparison_question *question, struct error *err);
void comparison_free(struct comparison *comparison);
