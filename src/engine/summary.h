// The question of `summary`: where the time went, in the few tables that tell most.
#pragma once

#include "analysis/outline.h"
#include "engine/advice.h"

struct summary_question {
    size_t limit; // of functions; 0 is all
    bool counts;  // as in struct ranking_question
};

struct summary_result {
    const struct query *query;
    struct ranking
        groups;         // by the first of crate or library, file and thread that divides the weight
    bool says_packages; // the groups are crates, in a language that calls them packages
    struct ranking functions;
    size_t functions_with_self; // how many of its first rows have self weight; at least 1, if any
    struct own_code own;        // `charged` is cut to the first few
    outline path;               // the heaviest callee at each step
    u32_vector path_order;      // indexes into `path`, the most telling first
    struct advice advice;
};

struct needs summary_needs(void);
struct summary_result summary_answer(const struct query *query, struct summary_question question);
void summary_result_free(struct summary_result *summary);
