#include "output/results/summary.h"

#include "model/numbers.h"
#include "output/results/description.h"
#include "output/results/ranking.h"

enum { SCREEN_LINES = 50, PATH_ROWS = 8, ROWS_MIN = 3 };

// How many rows of each part to show.
struct portions {
    size_t warnings, groups, functions, own, path;
};

static void add_hot_path(struct document *document, const struct rendering *to,
                         const struct summary_result *summary, size_t rows) {
    static const struct column columns[] = {
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"Self%", "self_percent", COLUMN_PERCENT},
        {"Depth", "depth", COLUMN_COUNT},
        {"Function", "name", COLUMN_NAME},
    };
    const struct query *query = summary->query;
    OWNED bool *chosen = NEW_ZEROED(bool, summary->path.len);
    for (size_t i = 0; i < rows; i++)
        chosen[summary->path_order.items[i]] = true;
    document_add(document, BLOCK_HEADING, "Hot path: the heaviest callee at each step%s",
                 rows < summary->path.len ? ", main frames only" : "");
    struct table *table = document_add_table(document, "hot_path", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    for (size_t i = 0; i < summary->path.len; i++) {
        const struct outline_line *line = &summary->path.items[i];
        if (chosen[i])
            table_add_row(table,
                          (struct cell[]){{.number = subset_percent(query->subset, line->total)},
                                          {.number = subset_percent(query->subset, line->self)},
                                          {.number = line->depth},
                                          {.text = rendering_name(to, query, line->function)}});
    }
}

static void add_own_code(struct document *document, const struct rendering *to,
                         const struct summary_result *summary, size_t rows) {
    static const struct column columns[] = {
        {"Weight", "self", COLUMN_WEIGHT},
        {"Share", "self_percent", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {"Function", "name", COLUMN_NAME},
    };
    const struct query *query = summary->query;
    document_add(document, BLOCK_HEADING,
                 "Your code, with the library code that it calls (--mine)");
    struct table *table = document_add_table(document, "own_code", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        struct call_edge charged = summary->own.charged.items[i];
        double percent = subset_percent(query->subset, charged.weight);
        table_add_row(table,
                      (struct cell[]){{.number = charged.weight},
                                      {.number = percent},
                                      {.number = percent},
                                      {.text = rendering_name(to, query, charged.function)}});
    }
}

static void add_groups(struct document *document, const struct rendering *to,
                       const struct summary_result *summary, size_t rows) {
    const struct ranking *groups = &summary->groups;
    if (summary->says_packages)
        document_add(document, BLOCK_HEADING, "Top packages of %zu (--by crate)", groups->present);
    else
        document_add(document, BLOCK_HEADING, "Top %s of %zu", group_plural(groups->key.by),
                     groups->present);
    document_add_ranking(document, to, summary->query, groups, rows,
                         summary->says_packages ? "Package" : NULL);
}

static void add_head(struct document *document, const struct query *query, size_t warning_count) {
    LOCAL_BUFFER(source);
    LOCAL_BUFFER(amount);
    describe_source(query, &source);
    describe_amount(query, &amount);
    document_add(document, BLOCK_HEADING, "%s", buffer_string(&source));
    document_add(document, BLOCK_LINE, "%s", buffer_string(&amount));
    document_add_filters(document, query);
    for (size_t i = 0; i < warning_count; i++)
        document_add(document, BLOCK_WARNING, "%s", query->warnings.list.items[i].message);
    if (warning_count < query->warnings.list.len)
        document_add(document, BLOCK_WARNING, "%zu more; 'profq info' shows them all",
                     query->warnings.list.len - warning_count);
}

static struct document compose(const struct rendering *to, const struct summary_result *summary,
                               struct portions portions) {
    const struct query *query = summary->query;
    struct document document = {0};
    add_head(&document, query, portions.warnings);
    if (summary->groups.present > 1 && portions.groups)
        add_groups(&document, to, summary, portions.groups);
    if (summary->functions.present) {
        document_add(&document, BLOCK_HEADING, "Top functions of %s",
                     number_grouped((double)summary->functions.present, 0).text);
        document_add_ranking(&document, to, query, &summary->functions, portions.functions, NULL);
    }
    if (portions.own)
        add_own_code(&document, to, summary, portions.own);
    if (summary->path.len)
        add_hot_path(&document, to, summary, portions.path);
    document_add(&document, BLOCK_HEADING, "Next%s",
                 !summary->advice.has_placeholder  ? ""
                 : query->session->files.count > 1 ? ", with the same files for PROFILE"
                                                   : ", once the profile is saved as a file");
    VECTOR_EACH (suggestion, &summary->advice.list) {
        document_add(&document, BLOCK_NOTE, "%s:", suggestion->reason);
        document_add(&document, BLOCK_COMMAND, "%s", suggestion->command);
    }
    return document;
}

static size_t count_lines(const struct document *document, struct text_style style) {
    LOCAL_BUFFER(text);
    SCOPED(sink_drop) struct sink *memory = sink_to_buffer(&text);
    document_write_text(document, style, memory);
    sink_commit(memory, &(struct error){0});
    size_t lines = 0;
    for (size_t i = 0; i < text.len; i++)
        lines += text.data[i] == '\n';
    return lines;
}

// Takes `excess` rows from the tables, the longest first. If none can spare a row, drops a warning.
// False if nothing is left to take.
static bool shrink(struct portions *portions, size_t excess) {
    size_t *tables[] = {&portions->groups, &portions->path, &portions->own, &portions->functions};
    bool shrunk = false;
    for (; excess > 0; excess--) {
        size_t *longest = tables[0];
        for (size_t i = 1; i < COUNT_OF(tables); i++) // functions get twice the room of the others
            if (*tables[i] > (tables[i] == &portions->functions ? 2 * *longest : *longest))
                longest = tables[i];
        longest = *longest > ROWS_MIN ? longest : &portions->functions;
        if (*longest <= ROWS_MIN)
            break;
        --*longest;
        shrunk = true;
    }
    if (shrunk || !portions->warnings)
        return shrunk;
    portions->warnings--;
    return true;
}

static void write_document(const struct summary_result *summary, const struct text_style *screen,
                           struct rendering *to) {
    struct portions portions = {summary->query->warnings.list.len, summary->groups.order.len,
                                summary->functions_with_self, summary->own.charged.len,
                                MIN(summary->path.len, PATH_ROWS)};
    SCOPED(document_free) struct document document = compose(to, summary, portions);
    bool must_fit = to->format == FORMAT_TEXT && screen;
    for (size_t lines; must_fit && (lines = count_lines(&document, *screen)) > SCREEN_LINES &&
                       shrink(&portions, lines - SCREEN_LINES);) {
        document_free(&document);
        document = compose(to, summary, portions);
    }
    bool shows_warnings = to->format != FORMAT_CSV;
    render_document(to, &document, shows_warnings ? NULL : &summary->query->warnings);
}

void summary_render_json(const struct summary_result *summary, json_extension *more,
                         const void *context, struct rendering *to) {
    const struct query *query = summary->query;
    struct json_writer json = json_begin_result(to, &query->warnings);
    if (more)
        more(&json, context);
    json_put_scope(&json, query);
    json_put_integer(&json, "threads", (int64_t)query->health.threads);
    json_put_string(&json, "grouped_by", group_plural(summary->groups.key.by));
    json_put_ranking(&json, "groups", query, &summary->groups);
    json_put_ranking(&json, "functions", query, &summary->functions);
    json_put_array(&json, "own_code");
    for (size_t i = 0; i < summary->own.charged.len; i++) {
        json_put_object(&json, NULL);
        json_put_function(&json, query->profile, summary->own.charged.items[i].function);
        json_put_number(&json, "weight", summary->own.charged.items[i].weight);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_put_array(&json, "hot_path");
    VECTOR_EACH (line, &summary->path) {
        json_put_object(&json, NULL);
        json_put_function(&json, query->profile, line->function);
        json_put_number(&json, "total", line->total);
        json_put_number(&json, "self", line->self);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_put_array(&json, "next");
    VECTOR_EACH (suggestion, &summary->advice.list) {
        json_put_object(&json, NULL);
        json_put_string(&json, "command", suggestion->command);
        json_put_string(&json, "reason", suggestion->reason);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

void summary_render(const struct summary_result *summary, const struct text_style *screen,
                    struct rendering *to) {
    if (to->format == FORMAT_JSON)
        summary_render_json(summary, NULL, NULL, to);
    else
        write_document(summary, screen, to);
}
