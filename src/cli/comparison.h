// Loading the two sides of a diff, each file as a run of its own, and comparing them.
#pragma once

#include "analysis/diff/diff.h"
#include "cli/query.h"

struct comparison_side {
    // Set these two before comparison_open; they must outlive the comparison.
    const char *const *paths;
    size_t run_count;
    struct query *runs; // one for each path; their subsets are NULL unless `keep_runs` is set

    // The rest is private.
    struct naming *naming;
    double inlined_percent; // the most of any run
};

// Declare as `SCOPED(comparison_free) struct comparison comparison = {...}`, setting each side's
// paths, `diff.options` and perhaps `keep_runs`.
struct comparison {
    struct comparison_side sides[SIDE_COUNT];
    struct diff diff; // `diff.changes` are the rows, and `diff.scales` each side's scale
    bool keep_runs;

    enum unit unit;
    const char *weight;       // its name in the first run
    double interval;          // between samples, in the first run that tells
    const char *empty_run;    // a file that has no samples, whatever the filters; or NULL
    struct warnings warnings; // of the method, and of each run with its side
    struct arena text;
};

// Uses the invocation's shared options, and sets its error.
bool comparison_open(struct comparison *comparison, struct invocation *invocation);
void comparison_free(struct comparison *comparison);

// The row of a function in a side's run, when rows are functions. NULL if no sample holds it.
static inline const struct change *comparison_change_of(const struct comparison *comparison,
                                                        enum side side, size_t run,
                                                        function_id function) {
    size_t earlier = side == SIDE_AFTER ? comparison->sides[SIDE_BEFORE].run_count : 0;
    return diff_change_of(&comparison->diff, earlier + run, function);
}
