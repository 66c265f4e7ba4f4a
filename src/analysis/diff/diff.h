// What changed between two sets of runs: rows matched across builds and formats, with verdicts.
#pragma once

#include "analysis/diff/statistics.h"
#include "analysis/totals.h"

enum diff_metric { METRIC_SELF, METRIC_TOTAL };

// Zeros compare the mean self weight per run of functions.
struct diff_options {
    enum group_by by;
    const char *tag; // the key, for BY_TAG
    enum diff_metric metric;
    bool normalize; // figures are then percentages of each side's weight
    bool paired;    // the n-th runs of the sides belong together, so their numbers must be equal
};

// Whether the totals of callers are tested beside the rows.
static inline bool diff_tests_callers(const struct diff_options *options) {
    return options->by == BY_FUNCTION && options->metric == METRIC_SELF;
}

// The row of a library's addresses without symbols, unless all runs have one build of it.
#define UNNAMED_CODE "[unnamed]"

enum presence { PRESENT_IN_BOTH, PRESENT_NEW, PRESENT_VANISHED };

struct change {
    const char *name;           // never shortened, but without what differs from build to build
    const char *library, *file; // as the last run that has them spells them; "" if unknown
    uint32_t line, column;
    bool anonymous;    // known by its file and position
    bool outside_main; // of a library other than the main binary
    bool own;          // the program's own function; known only where callers are tested
    bool is_total;     // the estimate includes callees
    enum presence presence;
    struct estimate estimate;
};

struct caller_change {
    struct change change; // of its total
    size_t place;         // of its self weight's row in `changes`
};

// Start as {.options = ...}, add the runs, and finish.
struct diff {
    struct diff_options options;

    // Significant ones first, slower before faster; then by the size of the change. The first
    // `listed` have weight on some side, and the rest are callers with no self weight.
    VECTOR(struct change) changes;
    size_t listed;
    size_t slower, faster, tested;
    bool of_amounts; // the weight is bytes or things, and does not stand for time
    // The deepest callers that explain a change which no single row of own code does, in the same
    // order.
    VECTOR(struct caller_change) callers;
    // For a gate: of the callers that are slower, and of those that may be, the one that grew most.
    VECTOR(struct caller_change) largest_callers;
    struct estimate whole;
    size_t run_counts[SIDE_COUNT];
    double totals[SIDE_COUNT]; // mean weight per run, also when shares are compared
    double scales[SIDE_COUNT]; // turn a side's summed weight into its figure
    double base;               // the "before" side's whole, as a figure
    bool counts_known;
    struct warnings warnings; // about the method

    struct diff_state *state; // private
};

// Runs are numbered from 0 as they are added, those of "before" first. The subset is of one file,
// loaded with KEEP_SQUARES, and may be dropped at once.
void diff_add_run(struct diff *diff, enum side side, const struct subset *subset);
// Each side must have a run.
void diff_finish(struct diff *diff);
void diff_free(struct diff *diff);

// The row of a run's function. NULL if no sample holds it, or if rows are not functions.
const struct change *diff_change_of(const struct diff *diff, size_t run, function_id function);

static inline bool diff_any_part_changed(const struct diff *diff) {
    return diff->slower || diff->faster || diff->callers.len;
}

// The tested row with the widest interval, or NULL.
const struct change *diff_noisiest(const struct diff *diff);
// A figure as a percentage of the whole "before" side; infinite if that is empty.
double diff_percent(const struct diff *diff, double figure);

// "same", "slower" or "faster"; "both", "new" or "vanished"; and "before" or "after".
const char *verdict_name(enum verdict verdict);
const char *presence_name(enum presence presence);
const char *side_name(enum side side);
// For people: amounts are "larger" or "smaller".
const char *diff_verdict_word(const struct diff *diff, enum verdict verdict);
