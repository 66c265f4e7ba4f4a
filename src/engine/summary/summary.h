// The question of `summary`: why the time went where it did, in the few parts that tell most.
#pragma once

#include "analysis/outline.h"
#include "engine/summary/advice.h"
#include "engine/summary/findings.h"

struct summary_question {
    size_t limit; // of functions; 0 is all
    bool counts;  // as in struct ranking_question
};

enum { SUMMARY_OWN_ROWS = 6 };

struct summary_result {
    const struct query *whole; // as it was asked for
    // What all else is of: `whole`, or if idle threads weigh much, the same without them.
    const struct query *query;
    struct told_findings findings;
    struct episodes episodes; // zeroed unless the findings looked for them
    struct own_code own;
    struct ranking functions;
    struct ranking joined; // the same with unnamed addresses joined; zeroed if that changes nothing
    struct ranking
        groups;       // by the first of crate or library, file and thread that divides the weight
    bool groups_tell; // something that the functions do not
    const char *package_word; // for groups by crate: the language's own word
    outline path;             // the heaviest callee at each step
    u32_vector path_order;    // indexes into `path`, the most telling first
    struct advice advice;

    struct query *without_idle; // private
};

struct needs summary_needs(size_t file_count);
struct summary_result summary_answer(const struct query *query, struct summary_question question);
// Only its queries, findings, episodes and own code, and the totals of its functions.
struct summary_result summary_of_findings(const struct query *query);
// As summary_answer, computed only once for a query from a session store. The caller frees `fresh`,
// which starts zeroed.
const struct summary_result *summary_recall(const struct query *query,
                                            struct summary_question question,
                                            struct summary_result *fresh);
void summary_result_free(struct summary_result *summary);
