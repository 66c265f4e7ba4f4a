// The questions of `analyze`, one for each mode of samply_analyze.py.
#pragma once

#include "analysis/call_tree.h"
#include "analysis/calls.h"
#include "analysis/diff/diff.h"
#include "engine/ranking.h"

struct analyze_question {
    // These two choose `rows`, and change no figure.
    size_t limit;        // 0 is all
    const char *library; // part of a library's name, in any case; or NULL
    bool counts;         // as in a ranking_question
};

struct analyze_result {
    const struct query *query;
    struct ranking functions; // all of them, by self weight
    u32_vector rows;          // the chosen functions, in that order
    struct totals libraries;  // each `count` is the number of its functions
    u32_vector library_order;

    // The rest is private.
    struct string_pool library_names;
    string_id *library_of; // by function; also the index in `libraries`
};

struct analyze_result analyze_answer(const struct query *query, struct analyze_question question);
void analyze_result_free(struct analyze_result *result);
// "unknown" for a function without a library.
const char *analyze_library_name(const struct analyze_result *result, function_id id);

// The heaviest function that has `part` in its name, in any case; or 0.
function_id analyze_find_function(const struct query *query, const char *part);

// The caller frees the results of these three.

// The function's heaviest callers or callees, other than itself.
call_edges analyze_calls(const struct query *query, function_id function, bool callers);

// The heaviest few children of each node, in depth-first order, down to `depth` below the roots.
typedef VECTOR(struct call_node) call_nodes;
call_nodes analyze_tree(const struct query *query, double min_percent, size_t depth);

// Indexes of the diff's changes that are visible or significant, largest first. `limit` may be 0.
u32_vector analyze_largest_changes(const struct diff *diff, size_t limit);
