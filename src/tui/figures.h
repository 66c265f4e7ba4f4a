// What the screens need of one subset. Each part is computed once: ahead of time on another thread,
// or by whoever asks for it first.
#pragma once

#include "analysis/call_tree.h"
#include "analysis/totals.h"
#include "base/workers.h"
#include "names/labels.h"

#include <stdatomic.h>

enum { GROUPING_COUNT = BY_CATEGORY + 1 };

// The first parts are the totals of each enum group_by.
enum { PART_TREE = GROUPING_COUNT, PART_INVERTED, PART_HOTTEST_LINES, PART_COUNT };

struct figures {
    const struct subset *subset;
    const struct profile *profile;
    struct labels labels;
    uint64_t *keys; // by function id: stands for the function in another reading of the files too

    // The rest is private.
    struct totals totals[GROUPING_COUNT];
    struct call_tree *trees[2];
    struct site *hottest_lines;
    pthread_mutex_t locks[PART_COUNT];
    bool done[PART_COUNT];
    struct task ahead;
    atomic_bool stopping;
};

struct figures *figures_new(const struct subset *subset, bool full_names);
void figures_drop(struct figures **figures); // *figures may be NULL
// Must be called again when another subset of the profile was made, which may have added a
// function.
void figures_name_functions(struct figures *figures, bool full_names);

// Starts on the missing parts in the background, unless that is under way.
void figures_work_ahead(struct figures *figures);
// Must come before the subset or its profile changes.
void figures_stop(struct figures *figures);

const struct totals *figures_totals(struct figures *figures, enum group_by by);
// The root is expanded, and so are the heavy nodes of a top-down tree.
struct call_tree *figures_tree(struct figures *figures, bool inverted);
const struct site *figures_hottest_lines(struct figures *figures);

static inline const struct group *figures_function(struct figures *figures, function_id id) {
    return &figures_totals(figures, BY_FUNCTION)->groups.items[id];
}

static inline const char *figures_label(const struct figures *figures, function_id id) {
    return figures->labels.of_function[id];
}

// The function with this key if it has samples, else the one with the most self weight, else 0.
function_id figures_find(struct figures *figures, uint64_t key);
