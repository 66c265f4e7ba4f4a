// The question of `diff`: which rows of a comparison to show, and whether it passes a gate.
#pragma once

#include "engine/comparison.h"

struct diff_question {
    double fail_above; // percent of the "before" total; NAN is no gate
    size_t limit;      // of rows; 0 is all
};

// What --fail-above found.
struct gate {
    double limit;   // percent of the "before" total; NAN if there is no gate
    size_t failed;  // rows that are significantly slower by more
    bool undecided; // some row grew by more, but the noise is unknown
    bool passed;    // neither of those
};

// It owns nothing.
struct diff_result {
    const struct comparison *comparison;
    size_t rows; // how many of the first changes to show
    struct gate gate;
};

// Fails if there is a gate and a run has no samples.
bool diff_answer(struct diff_result *result, const struct comparison *comparison,
                 struct diff_question question, struct error *err);

// Unless the gate passed, sets the error that says why: STATUS_BAD_INPUT if it is undecided, and
// otherwise STATUS_GATE_FAILED.
bool diff_enforce(const struct diff_result *result, struct error *err);
