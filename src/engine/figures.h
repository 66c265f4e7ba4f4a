// A query that is asked many questions, as in the explorer. Each answer is computed once and kept:
// ahead of time on another thread, or by whoever asks for it first.
#pragma once

#include "analysis/call_tree.h"
#include "analysis/totals.h"
#include "base/workers.h"
#include "engine/query.h"

#include <stdatomic.h>

enum { GROUPING_COUNT = BY_CATEGORY + 1 };

// The first parts are the totals of each enum group_by, and then the same with counts.
enum { PART_TREE = 2 * GROUPING_COUNT, PART_INVERTED, PART_HOTTEST_LINES, PART_COUNT };

struct figures {
    struct query query;
    const struct subset *subset;   // the query's
    const struct profile *profile; // likewise

    // The rest is private.
    struct totals totals[2 * GROUPING_COUNT];
    struct call_tree *trees[2];
    struct site *hottest_lines;
    pthread_mutex_t locks[PART_COUNT];
    bool done[PART_COUNT];
    struct task ahead;
    atomic_bool stopping;
};

// Selects from a session that has kept all that `selection` needs. Both must outlive the result,
// though the struct selection itself may be a temporary copy. NULL sets `err`.
struct figures *figures_open(const struct session *session, const struct selection *selection,
                             struct error *err);
void figures_drop(struct figures **figures); // *figures may be NULL

// Starts on the missing parts in the background, unless that is under way.
void figures_work_ahead(struct figures *figures);
// Ends the background work, to free its core. What it has done is kept.
void figures_stop(struct figures *figures);

// Without `counts` each group's `count` may be 0, which can save a pass over the stacks.
const struct totals *figures_totals(struct figures *figures, enum group_by by, bool counts);
// The root is expanded, and so are the heavy nodes of a top-down tree.
struct call_tree *figures_tree(struct figures *figures, bool inverted);
const struct site *figures_hottest_lines(struct figures *figures);

static inline const char *figures_label(const struct figures *figures, function_id id) {
    return query_label(&figures->query, id);
}

// That function if it has samples, else the one with the most self weight, else 0.
function_id figures_find(struct figures *figures, function_id wanted);
