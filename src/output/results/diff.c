#include "output/results/diff.h"

#include "analysis/diff/labels.h"
#include "model/numbers.h"
#include "output/results/description.h"
#include "output/results/ranking.h"

#include <math.h>

struct page {
    const struct rendering *to;
    const struct comparison *comparison;
    const struct diff *diff;
    struct document document;
    struct labels labels; // by row, where rows are functions
};

static void page_free(struct page *page) {
    document_free(&page->document);
    labels_free(&page->labels);
}

static const char *label_of(const struct page *page, const struct change *change) {
    if (!page->labels.of_function)
        return change->name;
    VECTOR_EACH (caller, &page->diff->callers) {
        if (&caller->change == change)
            return page->labels.of_function[caller->place];
    }
    VECTOR_EACH (caller, &page->diff->largest_callers) {
        if (&caller->change == change)
            return page->labels.of_function[caller->place];
    }
    return page->labels.of_function[change - page->diff->changes.items];
}

// Rounds a mean or margin of counts, whose further decimals are only noise.
static double rounded(const struct page *page, double figure) {
    enum unit unit = page->comparison->unit;
    bool counted = unit == UNIT_SAMPLES || unit == UNIT_COUNT;
    if (!counted || fabs(figure) < 0.1)
        return figure;
    return fabs(figure) >= 10 ? round(figure) : round(figure * 10) / 10;
}

static const char *spell_figure(struct page *page, double figure) {
    struct number number = number_weight(rounded(page, figure), page->comparison->unit);
    struct text text = text_of(number.text);
    if (page->diff->options.normalize)
        return arena_printf(&page->document.text, "%.2f%%", figure);
    if (text_find(text, ".") && fabs(figure) >= 0.1)
        text_strip_suffix(&text, "0");
    return arena_copy(&page->document.text, text);
}

static const char *spell_change(struct page *page, double figure) {
    return isnan(figure) ? ""
                         : arena_printf(&page->document.text, "%s%s", figure > 0 ? "+" : "",
                                        spell_figure(page, figure));
}

static const char *spell_interval(struct page *page, const struct estimate *estimate) {
    return isnan(estimate->low)
               ? ""
               : arena_printf(&page->document.text, "%s to %s", spell_change(page, estimate->low),
                              spell_change(page, estimate->high));
}

static double relative_change(const struct estimate *estimate) {
    return estimate->before != 0 ? 100 * estimate->delta / fabs(estimate->before) : (double)NAN;
}

static void add_percent(struct buffer *out, double percent) {
    buffer_printf(out, "%s%s%%", percent > 0 ? "+" : "",
                  number_grouped(percent, fabs(percent) < 100).text);
}

static const char *spell_relative(struct page *page, const struct change *change) {
    double percent = relative_change(&change->estimate);
    if (change->presence != PRESENT_IN_BOTH)
        return change->presence == PRESENT_NEW ? "new" : "vanished";
    LOCAL_BUFFER(text);
    if (!isnan(percent))
        add_percent(&text, percent);
    return arena_copy(&page->document.text, buffer_text(&text));
}

static struct table *add_table(struct page *page, const char *key, const char *title) {
    enum group_by by = page->diff->options.by;
    bool for_people = page->to->format != FORMAT_CSV;
    const struct column columns[] = {
        {NULL, "name", COLUMN_NAME},
        {NULL, by == BY_FUNCTION ? "library" : NULL, COLUMN_NOTE},
        {NULL, by == BY_FUNCTION ? "file" : NULL, COLUMN_NOTE},
        {"Before", "before", COLUMN_FIGURE},
        {"After", "after", COLUMN_FIGURE},
        {"Change", "delta", COLUMN_FIGURE},
        {"Change%", NULL, COLUMN_FIGURE},
        {"Interval", "low", COLUMN_FIGURE},
        {NULL, "high", COLUMN_FIGURE},
        {"Verdict", "verdict", for_people ? COLUMN_FIGURE : COLUMN_NOTE},
        {NULL, "presence", COLUMN_NOTE},
        {title, NULL, COLUMN_NAME},
    };
    return document_add_table(&page->document, key, page->comparison->unit, columns,
                              COUNT_OF(columns));
}

static void add_row(struct page *page, struct table *table, const struct change *change) {
    static const enum tone tones[] = {TONE_PLAIN, TONE_BAD, TONE_GOOD};
    const struct estimate *estimate = &change->estimate;
    enum tone tone = tones[estimate->verdict];
    const char *verdict = page->to->format == FORMAT_CSV ? verdict_name(estimate->verdict)
                          : tone == TONE_PLAIN
                              ? ""
                              : diff_verdict_word(&page->comparison->diff, estimate->verdict);
    const struct cell cells[] = {
        {.text = change->name},
        {.text = change->library},
        {.text = change->file},
        {.text = spell_figure(page, estimate->before), .number = estimate->before},
        {.text = spell_figure(page, estimate->after), .number = estimate->after},
        {.text = spell_change(page, estimate->delta), .number = estimate->delta, .tone = tone},
        {.text = spell_relative(page, change)},
        {.text = spell_interval(page, estimate), .number = estimate->low},
        {.number = estimate->high},
        {.text = verdict, .tone = tone},
        {.text = presence_name(change->presence)},
        {.text = label_of(page, change)},
    };
    table_add_row(table, cells);
}

// CSV has only the rows, so that its columns do not depend on the result.
static void add_tables(struct page *page, const struct diff_result *result) {
    const struct diff *diff = page->diff;
    if (result->callers && page->to->format != FORMAT_CSV) {
        struct table *table = add_table(page, "callers", "Caller, with its callees");
        for (size_t at = 0; at < result->callers; at++)
            add_row(page, table, &diff->callers.items[at].change);
        document_add_more(&page->document, result->callers, diff->callers.len, "callers");
    }
    struct grouping_key key = {diff->options.by, diff->options.tag};
    struct table *table = add_table(page, "changes", group_title(key));
    for (size_t row = 0; row < result->rows; row++)
        add_row(page, table, &diff->changes.items[row]);
    document_add_more(&page->document, result->rows, diff->listed, group_plural(key.by));
}

// "+8.0% in all (+2.1% to +14.0%)". Shares have no interval for it, since their whole is fixed.
static void add_whole_change(const struct diff *diff, struct buffer *out) {
    double before = fabs(diff->totals[SIDE_BEFORE]);
    if (before == 0) {
        buffer_add_string(out, "the total before is 0");
        return;
    }
    add_percent(out, 100 * (diff->totals[SIDE_AFTER] - diff->totals[SIDE_BEFORE]) / before);
    buffer_add_string(out, " in all");
    if (diff->options.normalize)
        buffer_add_string(out, ", which --normalize does not judge");
    if (diff->options.normalize || !(diff->whole.low < diff->whole.high))
        return;
    buffer_add_string(out, " (");
    add_percent(out, 100 * diff->whole.low / before);
    buffer_add_string(out, " to ");
    add_percent(out, 100 * diff->whole.high / before);
    buffer_add_char(out, ')');
}

void diff_describe_whole(const struct comparison *comparison, struct buffer *out) {
    const struct diff *diff = &comparison->diff;
    if (isnan(diff->whole.low))
        buffer_add_string(out, "No verdict: the noise is unknown; ");
    else if (diff->whole.verdict != VERDICT_SAME && !diff->options.normalize)
        buffer_printf(out, "Result: %s, ", diff_verdict_word(diff, diff->whole.verdict));
    else if (!diff_any_part_changed(diff))
        buffer_add_string(out, diff->options.normalize ? "Result: no significant change in shares; "
                                                       : "Result: no significant change; ");
    else
        buffer_add_string(out, diff->options.normalize
                                   ? "Result: shares changed; "
                                   : "Result: only parts changed beyond noise; ");
    add_whole_change(diff, out);
}

static void add_headline(struct page *page) {
    LOCAL_BUFFER(whole);
    diff_describe_whole(page->comparison, &whole);
    document_add(&page->document, BLOCK_HEADING, "%s", whole.data);
}

static void add_counts(struct page *page) {
    const struct diff *diff = page->diff;
    const char *things = group_plural(diff->options.by);
    if (diff->slower || diff->faster)
        document_add(&page->document, BLOCK_LINE, "Significant changes in %s: %zu %s, %zu %s",
                     things, diff->slower, diff_verdict_word(diff, VERDICT_SLOWER), diff->faster,
                     diff_verdict_word(diff, VERDICT_FASTER));
    else if (diff->whole.verdict != VERDICT_SAME || diff->callers.len)
        document_add(&page->document, BLOCK_LINE, "The change is not significant in single %s.",
                     things);
}

void diff_describe_span(const struct spans *spans, enum side side, struct buffer *out) {
    if (!spans->given)
        return;
    const char *spelled = spans->ranges[side].spelled;
    buffer_printf(out, ", %s%s (%s", strcmp(spelled, "..") ? "during " : "",
                  strcmp(spelled, "..") ? spelled : "whole",
                  number_weight(spans->lengths[side], UNIT_NANOSECONDS).text);
    if (spans->scaled && spans->lengths[side] != spans->reference)
        buffer_printf(out, ", scaled to %s",
                      number_weight(spans->reference, UNIT_NANOSECONDS).text);
    buffer_add_char(out, ')');
}

static void add_span_method(struct page *page) {
    const struct spans *spans = &page->comparison->spans;
    if (spans->scaled)
        document_add(&page->document, BLOCK_FILTERS,
                     "The spans differ in length, so all weights are per %s. If they did the same "
                     "work, use --spans sum.",
                     number_weight(spans->reference, UNIT_NANOSECONDS).text);
    else if (spans->lengths[SIDE_BEFORE] != spans->lengths[SIDE_AFTER] && !spans->as_rates &&
             !page->diff->options.normalize)
        document_add(&page->document, BLOCK_FILTERS,
                     "The spans differ in length, and their sums are compared as they are. For "
                     "weight per time, use --spans rate.");
}

static void add_sides(struct page *page) {
    const struct comparison *comparison = page->comparison;
    const struct diff *diff = page->diff;
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        LOCAL_BUFFER(line);
        buffer_printf(
            &line, "%s %s", side == SIDE_BEFORE ? "Before:" : "After: ",
            number_weight_with_unit(rounded(page, diff->totals[side]), comparison->unit).text);
        if (strcmp(comparison->weight, "samples") != 0) {
            buffer_add_string(&line, " of");
            describe_weight_name(comparison->weight, comparison->unit, &line);
        }
        if (diff->run_counts[side] > 1)
            buffer_printf(&line, ", the mean of %zu runs", diff->run_counts[side]);
        else
            buffer_printf(&line, " in %s", comparison->sides[side].paths[0]);
        diff_describe_span(&comparison->spans, side, &line);
        if (side == SIDE_AFTER && diff->options.paired)
            buffer_add_string(&line, ", paired with those before");
        document_add(&page->document, BLOCK_LINE, "%s", line.data);
    }
    add_span_method(page);
}

static void add_filters(struct page *page) {
    LOCAL_BUFFER(filters);
    request_spell_filters(page->comparison->request, &filters);
    if (filters.len)
        document_add(&page->document, BLOCK_FILTERS, "Filters:%s", filters.data);
}

static void add_gate(struct page *page, const struct diff_result *result) {
    const struct gate *gate = &result->gate;
    LOCAL_BUFFER(why);
    if (gate->verdict == GATE_PASSED)
        buffer_add_string(
            &why,
            page->diff->options.normalize
                ? "no share is estimated to have grown by more points than that"
                : "nothing is estimated to have grown by more than that share of the total before");
    else
        diff_explain_gate(result, gate->culprit ? label_of(page, gate->culprit) : NULL, &why);
    document_add(&page->document, BLOCK_LINE, "Gate %s at %s%%: %s",
                 gate_verdict_name(gate->verdict), number_exact(gate->limit).text, why.data);
}

// Callers without self weight come after the listed rows.
static size_t rows_to_label(const struct diff *diff) {
    size_t count = diff->listed;
    VECTOR_EACH (caller, &diff->callers) {
        count = MAX(count, caller->place + 1);
    }
    VECTOR_EACH (caller, &diff->largest_callers) {
        count = MAX(count, caller->place + 1);
    }
    return count;
}

static void add_sensitivity(struct page *page) {
    const struct diff *diff = page->diff;
    const struct change *noisiest = diff_noisiest(diff);
    if (noisiest && estimate_margin(&noisiest->estimate) == 0)
        return;
    if (!noisiest) {
        if (!isnan(diff->whole.low))
            document_add(&page->document, BLOCK_LINE,
                         "There are too few samples to show any change.");
        return;
    }
    double margin = estimate_margin(&noisiest->estimate);
    LOCAL_BUFFER(size);
    if (!diff->options.normalize)
        buffer_printf(&size, "%s, or ",
                      number_weight_with_unit(rounded(page, margin), page->comparison->unit).text);
    double percent = diff_percent(diff, margin);
    buffer_printf(&size, "%s of the total",
                  isfinite(percent) ? number_percent(percent).text : "all");
    document_add(&page->document, BLOCK_LINE,
                 "The smallest change that these runs could have shown in %s is about %s%s.",
                 label_of(page, noisiest), size.data,
                 diff->tested > 1 ? "; in the others it is less" : "");
}

void diff_render_framed(const struct diff_result *result, const struct diff_frame *frame,
                        struct rendering *to) {
    const struct comparison *comparison = result->comparison;
    const struct diff *diff = &comparison->diff;
    SCOPED(page_free)
    struct page page = {.to = to, .comparison = comparison, .diff = diff};
    if (diff->options.by == BY_FUNCTION)
        page.labels = diff_labels(page.diff, rows_to_label(diff), to->full_names);
    if (!frame)
        add_headline(&page);
    else if (to->format != FORMAT_CSV)
        frame->open(&page.document, frame->context);
    add_counts(&page);
    if (!frame)
        add_sides(&page);
    add_filters(&page);
    if (!isnan(result->gate.limit))
        add_gate(&page, result);
    if (!frame && !diff_any_part_changed(diff))
        add_sensitivity(&page);
    add_tables(&page, result);
    if (result->rows)
        document_add(&page.document, BLOCK_NOTE, "Figures are %s%s weight%s%s.%s",
                     diff->options.normalize ? "shares of " : "",
                     diff->options.metric == METRIC_TOTAL ? "total" : "self",
                     diff->options.normalize ? "" : " per run",
                     result->callers ? ", and for callers total weight" : "",
                     isnan(diff->whole.low)
                         ? ""
                         : " A change is significant if its interval leaves out zero.");
    if (frame) {
        add_sensitivity(&page);
        frame->close(&page.document, frame->context);
    }
    const struct warnings *warnings = frame ? frame->warnings : &comparison->warnings;
    // A pull-request comment has no standard error beside it.
    bool is_comment = to->format == FORMAT_MARKDOWN;
    if (is_comment)
        document_add_warnings(&page.document, warnings);
    render_document(to, &page.document, is_comment ? NULL : warnings);
}

static void write_json(const struct diff_result *result, struct rendering *to) {
    struct json_writer json = json_begin_result(to, &result->comparison->warnings);
    json_put_diff(&json, result);
    json_end_object(&json);
}

void diff_render(const struct diff_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        write_json(result, to);
    else
        diff_render_framed(result, NULL, to);
}
