#include "output/results/timeline.h"

#include "model/numbers.h"
#include "output/results/description.h"
#include "output/results/markers.h"
#include "output/results/ranking.h"
#include "output/sparkline.h"

enum { SPIKE_GROUPS_SHOWN = 5 };

// Each line has its own scale, so a lighter one would only magnify noise.
static const double LINE_PERCENT_MIN = 0.5;

const char *episode_remark(const struct episode *episode) {
    return !episode->function    ? (episode->weight != 0 ? "idle" : "no samples")
           : episode->is_waiting ? "waiting"
           : episode->is_serial  ? "one core"
                                 : NULL;
}

static void add_head(struct document *document, const struct timeline_result *result) {
    const struct series *series = &result->series;
    LOCAL_BUFFER(line);
    describe_source(result->query, &line);
    document_add(document, BLOCK_HEADING, "%s", line.data);
    buffer_truncate(&line, 0);
    describe_samples(result->query, &line);
    buffer_printf(
        &line, " over %s",
        number_weight(series->grid.span.end - series->grid.span.start, UNIT_NANOSECONDS).text);
    if (!isnan(series->mean_busy))
        buffer_printf(&line, "; %.1f cores in use", series->mean_busy);
    document_add(document, BLOCK_LINE, "%s", line.data);
    document_add_filters(document, result->query);
    document_add_warnings(document, &result->warnings);
}

// Takes what was drawn, and leaves the buffer empty.
static void add_line(struct document *document, struct table *table, double percent,
                     struct buffer *drawn, struct cell name) {
    const char *kept = arena_copy(&document->text, buffer_text(drawn));
    table_add_row(table, (struct cell[]){{.number = percent}, {.text = kept}, name});
    buffer_truncate(drawn, 0);
}

static void add_overview(struct document *document, struct table *table,
                         const struct timeline_result *result) {
    const struct series *series = &result->series;
    const struct episodes *episodes = &result->episodes;
    bool knows_busy = !isnan(series->mean_busy);
    LOCAL_BUFFER(drawn);
    sparkline_bars(&drawn, knows_busy ? series->busy : series->weights, series->grid.count);
    const char *name = knows_busy ? arena_printf(&document->text, "[cores, up to %.1f]",
                                                 sparkline_peak(series->busy, series->grid.count))
                                  : "[all]";
    add_line(document, table, NAN, &drawn, (struct cell){.text = name, .tone = TONE_FAINT});
    if (episodes->phases.len > 1) {
        sparkline_phases(&drawn, &series->grid, &episodes->phases);
        add_line(document, table, NAN, &drawn,
                 (struct cell){.text = "[phases]", .tone = TONE_FAINT});
    }
    if (episodes->spikes.len) {
        sparkline_spikes(&drawn, &series->grid, &episodes->spikes);
        add_line(document, table, NAN, &drawn,
                 (struct cell){.text = "[spikes]", .tone = TONE_FAINT});
    }
}

static void add_picture(struct document *document, const struct timeline_result *result,
                        const struct rendering *to) {
    const struct ranking *ranking = &result->ranking;
    const struct series *series = &result->series;
    bool inclusive = ranking->sort == SORT_TOTAL;
    LOCAL_BUFFER(drawn);
    sparkline_axis(&drawn, &series->grid);
    const struct column columns[] = {
        {inclusive ? "Total%" : "Self%", NULL, COLUMN_PERCENT},
        {arena_copy(&document->text, buffer_text(&drawn)), NULL, COLUMN_FIGURE},
        {group_title(ranking->key), NULL, COLUMN_NAME},
    };
    buffer_truncate(&drawn, 0);
    struct table *table =
        document_add_table(document, "rows", UNIT_COUNT, columns, COUNT_OF(columns));
    table->preformatted = true;
    for (size_t rank = 0; rank < ranking->order.len; rank++) {
        const struct group *group = ranking_group(ranking, rank);
        double weight = inclusive ? group->total : group->self;
        double percent = subset_percent(result->query->subset, weight);
        if (rank && !result->wants_all && fabs(percent) < LINE_PERCENT_MIN)
            continue;
        sparkline_bars(&drawn, series_of_group(series, rank), series->grid.count);
        add_line(document, table, percent, &drawn,
                 (struct cell){.text = group_label(to, result->query, ranking, group)});
    }
    add_overview(document, table, result);
}

// What a table of episodes has beside the episode's own figures.
struct episode_row {
    const struct episode *episode;
    const char *mark; // a phase's letter
    const struct repeats *repeats;
};

static struct table *add_episode_table(struct document *document,
                                       const struct timeline_result *result, bool of_spikes) {
    const struct column columns[] = {
        {of_spikes ? NULL : "", NULL, COLUMN_FIGURE},
        {of_spikes ? "Count" : NULL, NULL, COLUMN_COUNT},
        {of_spikes ? "Every" : NULL, "period", COLUMN_TIME},
        {of_spikes ? "In all" : NULL, NULL, COLUMN_TIME},
        {of_spikes ? "Longest" : "Lasts", NULL, COLUMN_TIME},
        {"--time", NULL, COLUMN_FIGURE},
        {NULL, "start", COLUMN_TIME},
        {NULL, "end", COLUMN_TIME},
        {NULL, "weight", COLUMN_WEIGHT},
        {of_spikes ? NULL : "Cores", "busy", COLUMN_FIGURE},
        {"Total%", NULL, COLUMN_PERCENT},
        {"Function", "name", COLUMN_NAME},
    };
    return document_add_table(document, of_spikes ? "spikes" : "phases",
                              result->query->subset->weight->unit, columns, COUNT_OF(columns));
}

static void add_episode(struct document *document, struct table *table, const struct query *query,
                        const struct rendering *to, struct episode_row row) {
    const struct episode *episode = row.episode;
    struct repeats repeats = row.repeats ? *row.repeats : (struct repeats){0};
    const char *remark = episode_remark(episode);
    const char *name = episode->function ? rendering_name(to, query, episode->function) : "";
    if (remark && to->format != FORMAT_CSV && strcmp(name, WAITING_NAME) != 0)
        name = arena_printf(&document->text, "%s%s[%s]", name, *name ? " " : "", remark);
    const struct cell cells[] = {
        {.text = row.mark, .tone = TONE_STRONG},
        {.number = (double)repeats.count},
        {.number = repeats.period > 0 ? repeats.period : (double)NAN},
        {.number = repeats.duration},
        {.number = episode_duration(episode)},
        {.text = timeline_range(query->subset, episode->span, &document->text).spelled},
        {.number = episode->span.start},
        {.number = episode->span.end},
        {.number = episode->weight},
        {.text = isnan(episode->busy) ? NULL : arena_printf(&document->text, "%.1f", episode->busy),
         .number = episode->busy},
        {.number = episode->function ? 100 * episode->share : (double)NAN},
        {.text = name},
    };
    table_add_row(table, cells);
}

static void add_phases(struct document *document, const struct timeline_result *result,
                       const struct rendering *to) {
    const episode_list *phases = &result->episodes.phases;
    if (phases->len == 1 && to->format != FORMAT_CSV) {
        document_add(document, BLOCK_HEADING, "One phase%s%s",
                     phases->items[0].is_serial ? ", whose threads use one core between them" : "",
                     result->episodes.spikes.len ? "" : ", and no spike");
        return;
    }
    document_add(document, BLOCK_HEADING, "Phases");
    struct table *table = add_episode_table(document, result, false);
    for (size_t i = 0; i < phases->len; i++) {
        const char *letter = arena_printf(&document->text, "%c", phase_letter(i));
        add_episode(document, table, result->query, to,
                    (struct episode_row){.episode = &phases->items[i], .mark = letter});
    }
}

static void add_spikes(struct document *document, const struct timeline_result *result,
                       const struct rendering *to) {
    const struct episodes *episodes = &result->episodes;
    size_t shown =
        result->wants_all ? episodes->repeats.len : MIN(episodes->repeats.len, SPIKE_GROUPS_SHOWN);
    document_add(document, BLOCK_HEADING, "Spikes");
    struct table *table = add_episode_table(document, result, true);
    for (size_t i = 0; i < shown; i++) {
        const struct repeats *repeats = &episodes->repeats.items[i];
        add_episode(document, table, result->query, to,
                    (struct episode_row){.episode = &episodes->spikes.items[repeats->longest],
                                         .repeats = repeats});
    }
    document_add_more(document, shown, episodes->repeats.len, "functions with spikes");
}

static void add_slices(struct table *table, const struct series *series, const char *name,
                       const double *weights) {
    for (size_t i = 0; i < series->grid.count; i++)
        table_add_row(table,
                      (struct cell[]){{.text = name},
                                      {.number = round(time_grid_edge(&series->grid, i))},
                                      {.number = round(time_grid_edge(&series->grid, i + 1))},
                                      {.number = weights[i]},
                                      {.number = name ? (double)NAN : series->busy[i]}});
}

// Every slice and every spike has a row.
static void add_csv(struct document *document, const struct timeline_result *result,
                    const struct rendering *to) {
    static const struct column columns[] = {
        {NULL, "name", COLUMN_NAME},     {NULL, "start", COLUMN_TIME},  {NULL, "end", COLUMN_TIME},
        {NULL, "weight", COLUMN_WEIGHT}, {NULL, "busy", COLUMN_FIGURE},
    };
    const struct series *series = &result->series;
    enum unit unit = result->query->subset->weight->unit;
    document_add_filters(document, result->query);
    add_slices(document_add_table(document, "slices", unit, columns, COUNT_OF(columns)), series,
               NULL, series->weights);
    struct table *table = document_add_table(document, "rows", unit, columns, COUNT_OF(columns));
    for (size_t rank = 0; rank < result->ranking.order.len; rank++)
        add_slices(table, series, ranking_group(&result->ranking, rank)->name,
                   series_of_group(series, rank));
    add_phases(document, result, to);
    table = add_episode_table(document, result, true);
    VECTOR_EACH (spike, &result->episodes.spikes) {
        add_episode(document, table, result->query, to,
                    (struct episode_row){.episode = spike,
                                         .repeats = &result->episodes.repeats.items[spike->group]});
    }
    document_add_markers(document, result->query->profile, &result->marked, 0);
}

static void add_story(struct document *document, const struct timeline_result *result,
                      const struct rendering *to) {
    add_head(document, result);
    if (result->episodes.phases.len) {
        add_picture(document, result, to);
        add_phases(document, result, to);
    }
    if (result->episodes.spikes.len)
        add_spikes(document, result, to);
    document_add_markers(document, result->query->profile, &result->marked, result->limit);
    if (result->next.command) {
        document_add(document, BLOCK_HEADING, "Next: %s", result->next.reason);
        document_add(document, BLOCK_COMMAND, "%s", result->next.command);
    }
}

void timeline_render(const struct timeline_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON) {
        timeline_write_json(result, to);
        return;
    }
    SCOPED(document_free) struct document document = {0};
    (to->format == FORMAT_CSV ? add_csv : add_story)(&document, result, to);
    render_document(to, &document, to->format == FORMAT_CSV ? &result->warnings : NULL);
}
