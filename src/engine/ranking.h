// Functions or other groups in order of weight: the table of `top`, and part of other results.
#pragma once

#include "analysis/totals.h"
#include "engine/query.h"

// Zeros rank all functions by self weight.
struct ranking_question {
    struct grouping_key key;
    enum sort_by sort;
    size_t limit; // of rows; 0 is all
    // Each row's `count` is wanted. That can take another pass over the stacks, so without this it
    // may be 0. SORT_COUNT implies it.
    bool counts;
    bool cpu; // each row's `self_cpu` is wanted, if the file has it and the session kept it
    bool without_lines; // `hottest_lines` is not wanted, which saves a pass over the rows
};

struct ranking {
    struct grouping_key key;
    enum sort_by sort;
    bool has_cpu; // `self_cpu` was asked for, and is known
    struct totals totals;
    u32_vector order;           // of the groups to show
    size_t present;             // how many there are in all
    struct site *hottest_lines; // by function; NULL in other groupings
};

// Self and total weight by function, which a query from a session store computes only once. The
// caller frees them.
struct totals query_function_totals(const struct query *query);

struct ranking ranking_compute(const struct query *query, struct ranking_question question);
void ranking_free(struct ranking *ranking);

static inline const struct group *ranking_group(const struct ranking *ranking, size_t rank) {
    return &ranking->totals.groups.items[ranking->order.items[rank]];
}
