#include "engine/diff.h"

#include "model/numbers.h"

#include <math.h>

static struct gate judge_gate(const struct diff *diff, double limit) {
    struct gate gate = {.limit = limit};
    VECTOR_EACH (change, &diff->changes) {
        if (diff_percent(diff, change->estimate.delta) > limit + 1e-9) {
            gate.failed += change->estimate.verdict == VERDICT_SLOWER;
            gate.undecided |= isnan(change->estimate.low) != 0;
        }
    }
    gate.passed = !gate.failed && !gate.undecided;
    return gate;
}

bool diff_answer(struct diff_result *result, const struct comparison *comparison,
                 struct diff_question question, struct error *err) {
    // A recording that failed would pass for a great improvement.
    if (!isnan(question.fail_above) && comparison->empty_run)
        return error_set(err, STATUS_BAD_INPUT, "%s: %s, so --fail-above has nothing to judge",
                         comparison->empty_run,
                         comparison->empty_run_has_samples ? "the chosen weight is empty"
                                                           : "has no samples");
    const struct diff *diff = &comparison->diff;
    *result = (struct diff_result){.comparison = comparison,
                                   .rows = question.limit ? MIN(question.limit, diff->listed)
                                                          : diff->listed,
                                   .gate = judge_gate(diff, question.fail_above)};
    return true;
}

bool diff_enforce(const struct diff_result *result, struct error *err) {
    const struct gate *gate = &result->gate;
    const struct diff *diff = &result->comparison->diff;
    struct number limit = number_exact(gate->limit);
    if (gate->undecided)
        return error_set(err, STATUS_BAD_INPUT,
                         "--fail-above cannot decide: a change is above %s%%, but without sample "
                         "counts it takes several runs to tell it from noise",
                         limit.text);
    if (!gate->failed)
        return true;
    const struct change *worst = &diff->changes.items[0];
    double percent = diff_percent(diff, worst->estimate.delta);
    error_set(err, STATUS_GATE_FAILED, "over --fail-above %s: '%.200s' is slower", limit.text,
              worst->name);
    if (isfinite(percent))
        error_append(err, " by %.2f%% of the total before", percent);
    return gate->failed > 1 && error_append(err, ", and %zu more are over", gate->failed - 1);
}
