#include "engine/diff.h"

#include "model/numbers.h"

#include <math.h>

const char *gate_verdict_name(enum gate_verdict verdict) {
    static const char *const names[] = {"passed", "failed", "undecided"};
    return names[verdict];
}

// One slow run before can bring the means together, so a gate that is in doubt also heeds the
// ratios.
static double percent_of(const struct gate *gate, const struct diff *diff,
                         const struct estimate *estimate) {
    double delta = estimate->verdict == VERDICT_SAME ? fmax(estimate->delta, estimate->typical)
                                                     : estimate->delta;
    return estimate == gate->run ? 100 * delta / estimate->before : diff_percent(diff, delta);
}

// Returns whether the estimate fails the gate. Of two causes the graver stands, then a row rather
// than the whole, which says less, and then the larger.
static bool weigh(struct gate *gate, const struct diff *diff, const struct estimate *estimate,
                  const struct change *change) {
    if (!(percent_of(gate, diff, estimate) > gate->limit + 1e-9))
        return false;
    enum gate_verdict verdict = estimate->verdict == VERDICT_SLOWER ? GATE_FAILED : GATE_UNDECIDED;
    if (verdict == gate->verdict ? change && estimate->delta > gate->cause->delta
                                 : gate->verdict != GATE_FAILED) {
        gate->verdict = verdict;
        gate->cause = estimate;
        gate->culprit = change;
    }
    return verdict == GATE_FAILED;
}

static struct gate judge_gate(const struct diff *diff, struct diff_question question) {
    struct gate gate = {.limit = question.fail_above,
                        .strict = question.strict,
                        .run = question.run,
                        .run_name = question.run_name};
    VECTOR_EACH (change, &diff->changes) {
        gate.failed += weigh(&gate, diff, &change->estimate, change);
    }
    VECTOR_EACH (caller, &diff->callers) {
        gate.failed_callers += weigh(&gate, diff, &caller->change.estimate, &caller->change);
    }
    gate.whole_failed = gate.run && weigh(&gate, diff, gate.run, NULL);
    gate.whole_failed |= weigh(&gate, diff, &diff->whole, NULL);
    // These only repeat what the others say, unless they make the verdict graver.
    VECTOR_EACH (caller, &diff->largest_callers) {
        bool is_slower = caller->change.estimate.verdict == VERDICT_SLOWER;
        if (gate.verdict == GATE_PASSED || (gate.verdict == GATE_UNDECIDED && is_slower))
            gate.failed_callers += weigh(&gate, diff, &caller->change.estimate, &caller->change);
    }
    return gate;
}

// A recording that failed, or a thread that was renamed, would pass for a great improvement. A
// function that only one side has is a real change.
static bool check_evidence(const struct comparison *comparison, struct error *err) {
    if (comparison->empty_run)
        return error_set(err, STATUS_BAD_INPUT, "%s: %s, so --fail-above has nothing to judge",
                         comparison->empty_run,
                         comparison->empty_run_has_samples ? "the chosen weight is empty"
                                                           : "has no samples");
    const struct comparison_side *sides = comparison->sides;
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        if (!sides[side].has_chosen_threads || !(sides[side].has_rows || sides[!side].has_rows))
            return error_set(err, STATUS_BAD_INPUT,
                             "the filters leave no samples of '%s', so --fail-above has nothing "
                             "to judge; without it, a warning says why",
                             side_name(side));
    return true;
}

bool diff_answer(struct diff_result *result, const struct comparison *comparison,
                 struct diff_question question, struct error *err) {
    if (!isnan(question.fail_above) && !question.run && !check_evidence(comparison, err))
        return false;
    const struct diff *diff = &comparison->diff;
    size_t limit = question.limit ? question.limit : SIZE_MAX;
    *result = (struct diff_result){.comparison = comparison,
                                   .rows = MIN(limit, diff->listed),
                                   .callers = MIN(limit, diff->callers.len),
                                   .gate = judge_gate(diff, question)};
    return true;
}

static void explain_doubt(const struct diff *diff, const struct estimate *cause,
                          struct buffer *out) {
    const char *runs = diff->options.paired ? "pairs" : "runs a side";
    if (isnan(cause->low))
        buffer_printf(out, ", but without sample counts it takes %u %s to tell that from noise",
                      cause->runs_needed, runs);
    else
        buffer_printf(out, ", which may be noise; %s %s %s would decide",
                      cause->runs_needed < RUNS_MANY ? "about" : "no fewer than",
                      number_grouped(cause->runs_needed, 0).text, runs);
}

void diff_explain_gate(const struct diff_result *result, const char *label, struct buffer *out) {
    const struct gate *gate = &result->gate;
    const struct diff *diff = &result->comparison->diff;
    bool failed = gate->verdict == GATE_FAILED;
    if (gate->culprit)
        buffer_printf(out, "'%.200s'%s", label, gate->culprit->is_total ? " with its callees" : "");
    else
        buffer_printf(out, "the %s", gate->cause == gate->run ? gate->run_name : "whole profile");
    bool of_shares = diff->options.normalize && gate->cause != gate->run;
    const char *how = of_shares                                      ? "larger in share"
                      : diff->of_amounts && gate->cause != gate->run ? "larger"
                                                                     : "slower";
    buffer_printf(out, " %s %s", failed ? "is" : "looks", how);
    double percent = percent_of(gate, diff, gate->cause);
    if (isfinite(percent))
        buffer_printf(out, " by %.2f%s", percent, of_shares ? " points" : "% of the total before");
    size_t over = gate->failed + gate->failed_callers;
    if (!failed)
        explain_doubt(diff, gate->cause, out);
    else if (over > 1)
        buffer_printf(out, ", and %zu more %s over", over - 1, over > 2 ? "are" : "is");
}

bool diff_enforce(const struct diff_result *result, struct error *err) {
    const struct gate *gate = &result->gate;
    if (gate->verdict == GATE_PASSED)
        return true;
    LOCAL_BUFFER(why);
    diff_explain_gate(result, gate->culprit ? gate->culprit->name : NULL, &why);
    struct number limit = number_exact(gate->limit);
    if (gate->verdict == GATE_FAILED)
        return error_set(err, STATUS_GATE_FAILED, "over --fail-above %s: %s", limit.text, why.data);
    bool blind = isnan(gate->cause->low);
    return (!blind && !gate->strict) ||
           error_set(err, blind ? STATUS_BAD_INPUT : STATUS_GATE_FAILED,
                     "--fail-above %s cannot decide: %s", limit.text, why.data);
}
