// The question of `diff`: which rows of a comparison to show, and whether it passes a gate.
#pragma once

#include "engine/comparison.h"

struct diff_question {
    double fail_above; // percent of the "before" total; NAN is no gate
    size_t limit;      // of rows; 0 is all
    bool strict;       // an undecided gate is an error, as a failed one is
    // May be NULL: a figure of the runs themselves, such as their wall time, which the gate judges
    // like the whole profile.
    const struct estimate *run;
    const char *run_name;
};

enum gate_verdict { GATE_PASSED, GATE_FAILED, GATE_UNDECIDED };

// What --fail-above found.
struct gate {
    double limit; // percent of the "before" total; NAN if there is no gate
    enum gate_verdict verdict;
    bool strict;
    // What is significantly slower by more than the limit.
    size_t failed, failed_callers;
    bool whole_failed;
    // Unless it passed: the largest change that led to the verdict, and its row. That is NULL for
    // the whole profile.
    const struct estimate *cause;
    const struct change *culprit;
    const struct estimate *run; // as in the question
    const char *run_name;
};

// "passed", "failed" or "undecided".
const char *gate_verdict_name(enum gate_verdict verdict);

// It owns nothing.
struct diff_result {
    const struct comparison *comparison;
    size_t rows, callers; // how many of the first changes, and of the first callers, to show
    struct gate gate;
};

// Fails if there is a gate and a run has no samples, or the filters leave it nothing to judge.
bool diff_answer(struct diff_result *result, const struct comparison *comparison,
                 struct diff_question question, struct error *err);

// Appends why a gate did not pass, as a clause. `label` is the culprit's, if there is one.
void diff_explain_gate(const struct diff_result *result, const char *label, struct buffer *out);

// Sets STATUS_GATE_FAILED if the gate failed, or is strict and undecided. One that is undecided
// because the noise is unknown sets STATUS_BAD_INPUT.
bool diff_enforce(const struct diff_result *result, struct error *err);
