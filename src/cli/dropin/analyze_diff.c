// The --diff mode of analyze: the script's table of shares, with the verdicts of `profq diff`.
#include "cli/dropin/analyze.h"
#include "model/numbers.h"

enum { NAME_COLUMNS = 50 };

static void write_table(struct rendering *to, const struct comparison *comparison,
                        const u32_vector *shown) {
    struct sink *out = to->out;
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
        analyze_write_name(to, change->name, NAME_COLUMNS);
    }
    sink_printf(out, "\nSummary: %zu functions improved, %zu regressed (beyond noise)\n",
                diff->faster, diff->slower);
    VECTOR_EACH (change, &diff->changes) {
        if (change->estimate.verdict == VERDICT_SAME)
            continue;
        sink_string(out,
                    change->estimate.verdict == VERDICT_SLOWER ? "  regressed: " : "  improved: ");
        analyze_write_name(to, change->name, NAME_COLUMNS);
    }
}

static bool write_json(const struct invocation *invocation, const struct comparison *comparison,
                       const u32_vector *shown) {
    const struct diff *diff = &comparison->diff;
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    struct json_writer json = json_begin_result(&to, &comparison->warnings);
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
    json_end_object(&json);
    return delivery_finish(&to, invocation);
}

bool analyze_run_diff(struct invocation *invocation) {
    const struct analyze_settings *settings = invocation->settings;
    SCOPED(comparison_free) struct comparison comparison = {0};
    struct comparison_question question = {
        .sides = {invocation_files(invocation, 0), {.paths = &settings->diff, .count = 1}},
        .options.normalize = true};
    if (!load_comparison(&comparison, invocation, question))
        return false;
    SCOPED(vector_free) u32_vector shown = analyze_largest_changes(&comparison.diff, settings->top);
    if (invocation->shared.format == FORMAT_JSON)
        return write_json(invocation, &comparison, &shown);
    LOCAL_BUFFER(text);
    SCOPED(rendering_free)
    struct rendering page = {.full_names = invocation->request.full_names,
                             .out = sink_to_buffer(&text)};
    write_table(&page, &comparison, &shown);
    render_warnings_aside(&page, &comparison.warnings);
    return analyze_deliver_text(&page, &text, invocation);
}
