#include "output/results/compare.h"

#include "model/numbers.h"
#include "output/results/diff.h"

#include <math.h>

static const char *const figure_keys[FIGURE_COUNT] = {"wall", "cpu", "memory"};

static enum unit unit_of(enum run_figure figure) {
    return figure == FIGURE_MEMORY ? UNIT_BYTES : UNIT_NANOSECONDS;
}

static const char *verdict_word(const struct estimate *estimate, enum run_figure figure) {
    if (estimate->verdict == VERDICT_SAME)
        return "";
    if (figure == FIGURE_MEMORY)
        return estimate->verdict == VERDICT_SLOWER ? "more" : "less";
    return verdict_name(estimate->verdict);
}

// "+1.2%", or "" where there is no such figure.
static const char *spell_percent(struct arena *text, const struct estimate *estimate, double part) {
    double percent = 100 * part / estimate->before;
    if (!isfinite(percent))
        return "";
    int decimals = (fabs(percent) < 100) + (fabs(percent) < 1);
    return arena_printf(text, "%s%s%%", percent > 0 ? "+" : "",
                        number_grouped(percent, decimals).text);
}

static const char *spell_interval(struct arena *text, const struct estimate *estimate) {
    if (!isfinite(estimate->low / estimate->before))
        return "";
    return arena_printf(text, "%s to %s", spell_percent(text, estimate, estimate->low),
                        spell_percent(text, estimate, estimate->high));
}

// "+8.0% in wall time (+2.1% to +14.0%)".
static const char *spell_change(struct arena *text, const struct compare_result *result,
                                enum run_figure figure) {
    const struct estimate *estimate = &result->figures[figure];
    const char *interval = spell_interval(text, estimate);
    return arena_printf(text, "%s in %s%s%s%s", spell_percent(text, estimate, estimate->delta),
                        run_figure_name(figure), *interval ? " (" : "", interval,
                        *interval ? ")" : "");
}

static void describe_runs(const struct compare_result *result, struct arena *text,
                          struct buffer *out) {
    const struct estimate *figures = result->figures;
    enum run_figure figure = result->main_figure;
    if (figures[figure].verdict == VERDICT_SAME && figures[FIGURE_CPU].verdict != VERDICT_SAME)
        figure = FIGURE_CPU;
    if (isnan(figures[figure].low))
        buffer_add_string(out, "No verdict: the noise is unknown; ");
    else if (figures[figure].verdict != VERDICT_SAME)
        buffer_printf(out, "Result: %s, ", verdict_name(figures[figure].verdict));
    else if (diff_any_part_changed(&result->diff.comparison->diff))
        buffer_add_string(out, "Result: only parts changed beyond noise; ");
    else
        buffer_add_string(out, "Result: no significant change in time; ");
    buffer_add_string(out, spell_change(text, result, figure));
}

static void add_figures(struct document *document, const struct compare_result *result) {
    static const struct column columns[] = {
        {"Before", NULL, COLUMN_FIGURE},  {"After", NULL, COLUMN_FIGURE},
        {"Change%", NULL, COLUMN_FIGURE}, {"Interval", NULL, COLUMN_FIGURE},
        {"Verdict", NULL, COLUMN_FIGURE}, {"Per run", NULL, COLUMN_NAME}};
    static const enum tone tones[] = {TONE_PLAIN, TONE_BAD, TONE_GOOD};
    struct table *table =
        document_add_table(document, "run", UNIT_COUNT, columns, COUNT_OF(columns));
    struct arena *text = &document->text;
    for (enum run_figure figure = 0; figure < FIGURE_COUNT; figure++) {
        const struct estimate *estimate = &result->figures[figure];
        if (isnan(estimate->before))
            continue;
        enum tone tone = tones[estimate->verdict];
        const struct cell cells[] = {
            {.text =
                 arena_printf(text, "%s", number_weight(estimate->before, unit_of(figure)).text)},
            {.text =
                 arena_printf(text, "%s", number_weight(estimate->after, unit_of(figure)).text)},
            {.text = spell_percent(text, estimate, estimate->delta), .tone = tone},
            {.text = spell_interval(text, estimate)},
            {.text = verdict_word(estimate, figure), .tone = tone},
            {.text = run_figure_name(figure)}};
        table_add_row(table, cells);
    }
}

static void add_opening(struct document *document, const void *context) {
    static const char *const schedules[] = {"one after the other", "both at once on one core",
                                            "in short turns"};
    const struct compare_result *result = context;
    const struct paired_runs *runs = result->runs;
    const struct comparison *comparison = result->diff.comparison;
    LOCAL_BUFFER(heading);
    if (result->main_figure == FIGURE_COUNT)
        diff_describe_whole(comparison, &heading);
    else
        describe_runs(result, &document->text, &heading);
    document_add(document, BLOCK_HEADING, "%s", heading.data);
    document_add(document, BLOCK_LINE, "Before: %s", runs->commands[SIDE_BEFORE]);
    document_add(document, BLOCK_LINE, "After:  %s", runs->commands[SIDE_AFTER]);
    size_t pairs = paired_runs_count(runs);
    document_add(document, BLOCK_LINE, "%s pair%s of runs, %s; the profiles' weight is %s%s",
                 number_grouped((double)pairs, 0).text, pairs == 1 ? "" : "s",
                 schedules[runs->schedule], comparison->weight,
                 runs->sampler ? "" : "; times and memory include the profiler's");
    add_figures(document, result);
}

static void add_closing(struct document *document, const void *context) {
    static const char *const advice[] = {
        [NEXT_TOGETHER] = "If the commands can run at the same time, --together has several times "
                          "less noise.",
        [NEXT_LONGER] = "Four times as many pairs would show a change of half that size.",
        [NEXT_WALL_WEIGHT] = "CPU time does not explain the change in wall time; --weight wall "
                             "counts waiting too."};
    const struct compare_result *result = context;
    if (result->next)
        document_add(document, BLOCK_LINE, "%s", advice[result->next]);
}

static void set_figures_aside(const struct compare_result *result, struct rendering *to) {
    SCOPED(arena_free) struct arena text = {0};
    for (enum run_figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (!isnan(result->figures[figure].before))
            render_aside(to, "", spell_change(&text, result, figure));
}

static void write_json(const struct compare_result *result, struct rendering *to) {
    const struct paired_runs *runs = result->runs;
    struct json_writer json = json_begin_result(to, &result->warnings);
    json_put_integer(&json, "pairs", (int64_t)paired_runs_count(runs));
    json_put_string(&json, "schedule", schedule_name(runs->schedule));
    json_put_string(&json, "sampler", runs->sampler);
    json_put_object(&json, "commands");
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        json_put_string(&json, side_name(side), runs->commands[side]);
    json_end_object(&json);
    json_put_object(&json, "run");
    for (enum run_figure figure = 0; figure < FIGURE_COUNT; figure++) {
        json_put_object(&json, figure_keys[figure]);
        json_put_estimate(&json, &result->figures[figure]);
        json_end_object(&json);
    }
    json_end_object(&json);
    json_put_diff(&json, &result->diff);
    json_end_object(&json);
}

void compare_render(const struct compare_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON) {
        write_json(result, to);
        return;
    }
    if (to->format == FORMAT_CSV)
        set_figures_aside(result, to);
    struct diff_frame frame = {add_opening, add_closing, result, &result->warnings};
    diff_render_framed(&result->diff, &frame, to);
}

void compare_render_picture(const struct compare_result *result,
                            const struct picture_settings *settings, struct rendering *to) {
    set_figures_aside(result, to);
    struct comparison shown = *result->diff.comparison;
    shown.warnings = result->warnings;
    picture_render_comparison(&shown, settings, to);
}
