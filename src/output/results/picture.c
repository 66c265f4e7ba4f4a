#include "output/results/picture.h"

#include "analysis/diff/labels.h"
#include "model/numbers.h"
#include "output/flame/page.h"
#include "output/results/description.h"
#include "output/results/diff.h"

#include <strings.h>

enum picture_kind picture_kind_of(const char *path) {
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (!ending)
        return PICTURE_NONE;
    if (strcasecmp(ending, ".svg") == 0)
        return PICTURE_SVG;
    return strcasecmp(ending, ".html") == 0 || strcasecmp(ending, ".htm") == 0 ? PICTURE_HTML
                                                                               : PICTURE_NONE;
}

bool picture_check(const struct picture_settings *settings, struct error *err) {
    return (settings->svg.width >= SVG_WIDTH_MIN && settings->svg.width <= SVG_WIDTH_MAX) ||
           error_set(err, STATUS_USAGE, "--width must be from %d to %d", SVG_WIDTH_MIN,
                     SVG_WIDTH_MAX);
}

// Moves the line, if there is one, under the title.
static void add_scope(struct flame *flame, struct buffer *line) {
    if (line->len)
        VECTOR_PUSH(&flame->scope, arena_copy(&flame->text, buffer_text(line)));
    buffer_truncate(line, 0);
}

// The first line of the scope is the title, unless one was given.
static void write_flame(struct flame *flame, const struct picture_settings *settings,
                        struct rendering *to) {
    flame->inverted = settings->invert;
    flame->title = settings->title;
    if (!flame->title) {
        flame->title = flame->scope.items[0];
        memmove(flame->scope.items, flame->scope.items + 1,
                --flame->scope.len * sizeof *flame->scope.items);
    }
    if (settings->kind == PICTURE_SVG)
        flame_write_svg(flame, settings->svg, to->out);
    else
        flame_write_page(flame, settings->max_frames, to->out);
    render_warnings_aside(to, flame->warnings);
}

void picture_render_svg(const struct query *query, const struct picture_settings *settings,
                        struct rendering *to) {
    SCOPED(flame_free)
    struct flame flame = {.warnings = &query->warnings, .full_names = to->full_names};
    flame_set_subset(&flame, query->subset, query_labels(query));
    LOCAL_BUFFER(line);
    describe_source(query, &line);
    add_scope(&flame, &line);
    describe_samples(query, &line);
    add_scope(&flame, &line);
    describe_filters(query, &line);
    add_scope(&flame, &line);
    write_flame(&flame, settings, to);
}

static const char *keep_line(struct flame *flame, const struct query *query,
                             void describe(const struct query *, struct buffer *)) {
    LOCAL_BUFFER(line);
    describe(query, &line);
    return arena_copy(&flame->text, buffer_text(&line));
}

void picture_render_page(const struct page_result *page, const struct picture_settings *settings,
                         struct rendering *to) {
    SCOPED(flame_free)
    struct flame flame = {.warnings = &page->query->warnings, .full_names = to->full_names};
    flame_set_page(&flame, page);
    VECTOR_PUSH(&flame.scope, keep_line(&flame, page->query, describe_source));
    for (size_t i = 0; i < page->weights.len; i++) {
        const struct query *query = page->weights.items[i].query;
        flame.runs.items[i].amount = keep_line(&flame, query, describe_amount);
        flame.runs.items[i].filters = keep_line(&flame, query, describe_filters);
    }
    write_flame(&flame, settings, to);
}

static void describe_side(const struct comparison *comparison, enum side which,
                          struct buffer *out) {
    const struct comparison_side *side = &comparison->sides[which];
    buffer_printf(out, "%s: %s", which == SIDE_BEFORE ? "Before" : "After",
                  number_weight_with_unit(comparison->diff.totals[which], comparison->unit).text);
    if (strcmp(comparison->weight, "samples") != 0) {
        buffer_add_string(out, " of");
        describe_weight_name(comparison->weight, comparison->unit, out);
    }
    if (side->run_count > 1)
        buffer_printf(out, " per run in %s and %zu more", side->paths[0], side->run_count - 1);
    else
        buffer_printf(out, " in %s", side->paths[0]);
    diff_describe_span(&comparison->spans, which, out);
}

static void describe_outcome(const struct diff *diff, struct buffer *out) {
    size_t first = diff->slower ? diff->slower : diff->faster;
    if (first)
        buffer_printf(out, "%zu function%s %s", first, first == 1 ? " is" : "s are",
                      diff_verdict_word(diff, diff->slower ? VERDICT_SLOWER : VERDICT_FASTER));
    else
        buffer_add_string(out, "No single function changed significantly");
    if (diff->slower && diff->faster)
        buffer_printf(out, " and %zu %s", diff->faster, diff_verdict_word(diff, VERDICT_FASTER));
    buffer_printf(out, ", by %s%s weight", diff->options.normalize ? "share of " : "",
                  diff->options.metric == METRIC_TOTAL ? "total" : "self");
}

// The diff's rows start with its largest significant change, and its callers likewise.
static void describe_leader(const struct diff *diff, const struct labels *labels,
                            struct buffer *out) {
    const struct caller_change *caller = diff->callers.len ? diff->callers.items : NULL;
    const struct change *row = diff->slower || diff->faster ? diff->changes.items : NULL;
    if (row && caller && fabs(row->estimate.delta) >= fabs(caller->change.estimate.delta))
        caller = NULL;
    const struct change *change = caller ? &caller->change : row;
    if (!change)
        return;
    buffer_printf(out, "; %s%s is ", labels->of_function[caller ? caller->place : 0],
                  caller ? " with its callees" : "");
    if (change->presence != PRESENT_IN_BOTH || change->estimate.before == 0) {
        buffer_add_string(out, change->presence == PRESENT_VANISHED ? "gone" : "new");
        return;
    }
    double percent = fabs(100 * change->estimate.delta / change->estimate.before);
    buffer_printf(out, "%s%% %s", number_grouped(percent, percent < 100).text,
                  diff_verdict_word(diff, change->estimate.verdict));
}

void picture_render_comparison(const struct comparison *comparison,
                               const struct picture_settings *settings, struct rendering *to) {
    const struct diff *diff = &comparison->diff;
    SCOPED(labels_free) struct labels labels = diff_labels(diff, diff->changes.len, to->full_names);
    SCOPED(flame_free)
    struct flame flame = {.warnings = &comparison->warnings, .full_names = to->full_names};
    flame_compare(&flame, diff, &labels);
    LOCAL_BUFFER(line);
    diff_describe_whole(comparison, &line);
    if (settings->kind == PICTURE_HTML) // it also stands in a tab and in the preview of a link
        describe_leader(diff, &labels, &line);
    add_scope(&flame, &line);
    describe_outcome(diff, &line);
    add_scope(&flame, &line);
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < comparison->sides[side].run_count; run++)
            flame_add_run(&flame, side, comparison->sides[side].runs[run].query.subset);
        describe_side(comparison, side, &line);
        add_scope(&flame, &line);
    }
    request_spell_filters(comparison->request, &line);
    if (line.len)
        VECTOR_PUSH(&flame.scope, arena_printf(&flame.text, "Filters:%s", line.data));
    write_flame(&flame, settings, to);
}
