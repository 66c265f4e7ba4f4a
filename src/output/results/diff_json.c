#include "output/results/diff.h"

#include <math.h>

void json_put_estimate(struct json_writer *json, const struct estimate *estimate) {
    json_put_number(json, "before", estimate->before);
    json_put_number(json, "after", estimate->after);
    json_put_number(json, "delta", estimate->delta);
    json_put_number(json, "low", estimate->low);
    json_put_number(json, "high", estimate->high);
    json_put_string(json, "verdict", verdict_name(estimate->verdict));
}

static void put_summary(struct json_writer *json, const struct comparison *comparison) {
    const struct diff *diff = &comparison->diff;
    json_put_string(json, "unit", unit_name(comparison->unit));
    json_put_string(json, "weight", comparison->weight);
    json_put_number(json, "total", diff->totals[SIDE_BEFORE]);
    json_put_filters(json, comparison->request);
    json_put_string(json, "metric", diff->options.metric == METRIC_TOTAL ? "total" : "self");
    json_put_bool(json, "normalized", diff->options.normalize);
    json_put_known_number(json, "scaled_to",
                          comparison->spans.scaled ? round(comparison->spans.reference) : 0);
    json_put_bool(json, "paired", diff->options.paired);
    json_put_bool(json, "counts_known", diff->counts_known);
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        json_put_object(json, side_name(side));
        json_put_integer(json, "runs", (int64_t)diff->run_counts[side]);
        json_put_number(json, "total", diff->totals[side]);
        if (comparison->spans.given) {
            json_put_string(json, "time", comparison->spans.ranges[side].spelled);
            json_put_number(json, "length", round(comparison->spans.lengths[side]));
        }
        json_end_object(json);
    }
    json_put_object(json, "whole");
    json_put_estimate(json, &diff->whole);
    json_end_object(json);
    json_put_integer(json, "tested", (int64_t)diff->tested);
    json_put_integer(json, "slower", (int64_t)diff->slower);
    json_put_integer(json, "faster", (int64_t)diff->faster);
    const struct change *noisiest = diff_noisiest(diff);
    json_put_number(json, "detectable",
                    noisiest ? estimate_margin(&noisiest->estimate) : (double)NAN);
}

static void put_gate(struct json_writer *json, const struct gate *gate) {
    json_put_object(json, "gate");
    json_put_number(json, "limit", gate->limit);
    json_put_string(json, "verdict", gate_verdict_name(gate->verdict));
    json_put_bool(json, "passed", gate->verdict == GATE_PASSED);
    json_put_integer(json, "failed", (int64_t)gate->failed);
    json_put_integer(json, "failed_callers", (int64_t)gate->failed_callers);
    json_put_bool(json, "whole_failed", gate->whole_failed);
    json_put_known_string(json, "cause", gate->culprit ? gate->culprit->name : "");
    json_put_known_number(json, "runs_needed",
                          gate->verdict == GATE_UNDECIDED ? gate->cause->runs_needed : 0);
    json_end_object(json);
}

static void put_change(struct json_writer *json, const struct change *change) {
    json_put_object(json, NULL);
    json_put_string(json, "name", change->name);
    json_put_known_string(json, "library", change->library);
    json_put_known_string(json, "file", change->file);
    json_put_known_number(json, "line", change->line);
    json_put_estimate(json, &change->estimate);
    json_put_string(json, "presence", presence_name(change->presence));
    json_end_object(json);
}

void json_put_diff(struct json_writer *json, const struct diff_result *result) {
    const struct diff *diff = &result->comparison->diff;
    put_summary(json, result->comparison);
    if (!isnan(result->gate.limit))
        put_gate(json, &result->gate);
    json_put_array(json, "callers");
    for (size_t at = 0; at < result->callers; at++)
        put_change(json, &diff->callers.items[at].change);
    json_end_array(json);
    json_put_integer(json, "omitted_callers", (int64_t)(diff->callers.len - result->callers));
    json_put_array(json, "changes");
    for (size_t row = 0; row < result->rows; row++)
        put_change(json, &diff->changes.items[row]);
    json_end_array(json);
    json_put_integer(json, "omitted", (int64_t)(diff->listed - result->rows));
}
