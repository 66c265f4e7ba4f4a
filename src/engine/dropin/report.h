// The question of `report`: the main binary's weight by crate, by function and by stack.
#pragma once

#include "analysis/paths.h"
#include "engine/ranking.h"

struct report_question {
    const char *label;    // NULL or "" takes the title from the profile
    size_t limit, stacks; // of each table's rows, and of the stacks; 0 is all
    bool counts;          // as in a ranking_question
};

struct report_result {
    const struct query *query;
    const char *title;
    struct ranking crates, functions;   // by self weight; only rows that have some
    size_t crates_with_self, with_self; // how many there are without the limit
    struct ranking inclusive;           // by total weight; borrows the totals of `functions`
    struct paths paths;

    double cpu;             // nanoseconds; NAN if it was not recorded
    double sampled_seconds; // samples times their interval; 0 if either is unknown
    double unwound_percent; // of stacks that reach their thread's first frame
    bool totals_are_low;    // too few do for the inclusive figures to be trusted
};

enum { REPORT_KEEP = KEEP_PLACES | KEEP_CPU };

// Selects as the session's request does, but only threads that ran the main binary: the others
// belong to whatever started it.
bool report_open_query(struct query *query, const struct session *session, struct error *err);

struct report_result report_answer(const struct query *query, struct report_question question);
void report_result_free(struct report_result *report);
