// The --diff mode of analyze: the script's table of shares, with the verdicts of `profq diff`.
#include "cli/bridge.h"
#include "cli/dropin/analyze.h"
#include "model/numbers.h"

#include <math.h>

enum { NAME_COLUMNS = 50 };
static const double LEAST_SHOWN_PERCENT = 0.1;

static int compare_sizes(const void *a, const void *b, const void *context) {
    const struct change *changes = context;
    return COMPARE(fabs(changes[*(const uint32_t *)b].estimate.delta),
                   fabs(changes[*(const uint32_t *)a].estimate.delta));
}

static u32_vector largest_changes(const struct diff *diff, size_t limit) {
    u32_vector shown = {0};
    for (uint32_t at = 0; at < diff->listed; at++) {
        const struct estimate *estimate = &diff->changes.items[at].estimate;
        if (fabs(estimate->delta) >= LEAST_SHOWN_PERCENT || estimate->verdict != VERDICT_SAME)
            VECTOR_PUSH(&shown, at);
    }
    VECTOR_SORT(&shown, compare_sizes, diff->changes.items);
    shown.len = limit ? MIN(shown.len, limit) : shown.len;
    return shown;
}

static void write_table(struct sink *out, const struct invocation *invocation,
                        const struct comparison *comparison, const u32_vector *shown) {
    const struct diff *diff = &comparison->diff;
    analyze_write_title(out, "PROFILE COMPARISON");
    sink_printf(out, "Before: %s\nAfter:  %s\n",
                number_weight_with_unit(diff->totals[SIDE_BEFORE], comparison->unit).text,
                number_weight_with_unit(diff->totals[SIDE_AFTER], comparison->unit).text);
    analyze_write_title(out, "BIGGEST CHANGES (by self time %%)");
    sink_printf(out, "%8s %8s %8s  Function\n", "Before%", "After%", "Diff");
    dropin_rule(out, "-");
    VECTOR_EACH (at, shown) {
        const struct change *change = &diff->changes.items[*at];
        sink_printf(out, "%7.1f%% %7.1f%% %+7.1f%%  ", change->estimate.before,
                    change->estimate.after, change->estimate.delta);
        analyze_write_name(out, invocation, change->name, NAME_COLUMNS);
    }
    sink_printf(out, "\nSummary: %zu functions improved, %zu regressed (beyond noise)\n",
                diff->faster, diff->slower);
    VECTOR_EACH (change, &diff->changes) {
        if (change->estimate.verdict == VERDICT_SAME)
            continue;
        sink_string(out,
                    change->estimate.verdict == VERDICT_SLOWER ? "  regressed: " : "  improved: ");
        analyze_write_name(out, invocation, change->name, NAME_COLUMNS);
    }
}

static bool write_json(const struct invocation *invocation, const struct comparison *comparison,
                       const u32_vector *shown) {
    const struct diff *diff = &comparison->diff;
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open_bare(&json, invocation, &comparison->warnings))
        return false;
    json_put_integer(&json, "improved", (int64_t)diff->faster);
    json_put_integer(&json, "regressed", (int64_t)diff->slower);
    json_put_array(&json, "changes");
    VECTOR_EACH (at, shown) {
        const struct change *change = &diff->changes.items[*at];
        json_put_object(&json, NULL);
        json_put_string(&json, "name", change->name);
        json_put_number(&json, "before_pct", change->estimate.before);
        json_put_number(&json, "after_pct", change->estimate.after);
        json_put_string(&json, "verdict", verdict_name(change->estimate.verdict));
        json_end_object(&json);
    }
    json_end_array(&json);
    return json_result_close(&json, invocation);
}

bool analyze_run_diff(struct invocation *invocation) {
    const struct analyze_settings *settings = invocation->settings;
    SCOPED(comparison_free) struct comparison comparison = {0};
    struct comparison_question question = {
        .sides = {invocation_files(invocation, 0), {.paths = &settings->diff, .count = 1}},
        .options.normalize = true};
    if (!load_comparison(&comparison, invocation, question))
        return false;
    SCOPED(vector_free) u32_vector shown = largest_changes(&comparison.diff, settings->top);
    if (result_is_json(invocation))
        return write_json(invocation, &comparison, &shown);
    LOCAL_BUFFER(text);
    SCOPED(sink_drop) struct sink *memory = sink_to_buffer(&text);
    write_table(memory, invocation, &comparison, &shown);
    if (!sink_commit(memory, invocation->err) || !analyze_write_result(invocation, &text))
        return false;
    delivery_print_warnings(invocation, &comparison.warnings);
    return true;
}
