#include "output/results/ranking.h"

#include "names/source_path.h"

#include <math.h>

const char *group_title(struct grouping_key key) {
    static const char *const titles[] = {"Function", "Line",     "File",    "Library", "Crate",
                                         "Thread",   "Category", "Process", "",        "Cost"};
    return key.by == BY_TAG ? key.tag : titles[key.by];
}

const char *group_plural(enum group_by by) {
    static const char *const plurals[] = {"functions", "lines",   "files",      "libraries",
                                          "crates",    "threads", "categories", "processes",
                                          "values",    "costs"};
    return plurals[by];
}

const char *describe_place(struct document *document, const struct query *query, struct site site) {
    LOCAL_BUFFER(place);
    query_spell_place(query, site, &place);
    return place.len ? arena_copy(&document->text, buffer_text(&place)) : NULL;
}

// Folders rarely tell lines apart, and would crowd out the function.
const char *group_label(const struct rendering *to, const struct query *query,
                        const struct ranking *ranking, const struct group *group) {
    if (ranking->key.by == BY_FUNCTION && !group->other_functions)
        return rendering_name(to, query, group->function);
    if (ranking->key.by != BY_LINE || to->full_names || to->format == FORMAT_CSV)
        return group->name;
    return group->file && group->line ? query_line_label(query, group->file, group->line)
                                      : query_plain_label(query, group->name);
}

static struct site hottest_site(const struct ranking *ranking, function_id function) {
    struct site site = ranking->hottest_lines[function];
    site.function = function;
    return site;
}

static const char *describe_owners(struct document *document, const struct rendering *to,
                                   const struct query *query, const struct group *line) {
    const char *name = rendering_name(to, query, line->function);
    return line->other_functions ? arena_printf(&document->text, "%s and %" PRIu32 " more", name,
                                                line->other_functions)
                                 : name;
}

void document_add_ranking(struct document *document, const struct rendering *to,
                          const struct query *query, const struct ranking *ranking, size_t rows,
                          const char *title) {
    const struct profile *profile = query->profile;
    const struct subset *subset = query->subset;
    bool of_functions = ranking->key.by == BY_FUNCTION;
    bool calls = subset->weight->count_kind == COUNT_CALLS;
    bool has_total = !grouping_is_by_row(ranking->key.by);
    const struct column columns[] = {
        {NULL, "name", COLUMN_NAME},
        {NULL, of_functions ? "library" : NULL, COLUMN_NAME},
        {NULL, of_functions ? "file" : NULL, COLUMN_NAME},
        {NULL, of_functions ? "line" : NULL, COLUMN_COUNT},
        {"Self", "self", COLUMN_WEIGHT},
        {"Self%", "self_percent", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {ranking->has_cpu && health_is_off_cpu(&query->health) ? "Self CPU" : NULL, NULL,
         COLUMN_TIME},
        {has_total ? "Total" : NULL, "total", COLUMN_WEIGHT},
        {has_total ? "Total%" : NULL, "total_percent", COLUMN_PERCENT},
        {calls                         ? "Calls"
         : ranking->sort == SORT_COUNT ? "Count"
                                       : NULL,
         "count", COLUMN_COUNT},
        {title ? title : group_title(ranking->key), NULL, COLUMN_NAME},
        {of_functions ? "Source" : "Function", NULL, COLUMN_NOTE},
    };
    struct table *table = document_add_table(document, group_plural(ranking->key.by),
                                             subset->weight->unit, columns, COUNT_OF(columns));
    for (size_t rank = 0; rank < MIN(rows, ranking->order.len); rank++) {
        const struct group *group = ranking_group(ranking, rank);
        const struct function *function = &profile->functions.items[group->function];
        const char *note =
            of_functions  ? describe_place(document, query, hottest_site(ranking, group->function))
            : group->line ? describe_owners(document, to, query, group)
                          : NULL;
        const struct cell cells[COUNT_OF(columns)] = {
            {.text = group->name},
            {.text = profile_library_name(profile, function->library)},
            {.text = profile_string(profile, function->file)},
            {.number = function->line ? (double)function->line : (double)NAN},
            {.number = group->self},
            {.number = subset_percent(subset, group->self)},
            {.number =
                 subset_percent(subset, ranking->sort == SORT_TOTAL ? group->total : group->self)},
            {.number = group->self_cpu},
            {.number = group->total},
            {.number = subset_percent(subset, group->total)},
            {.number = group->count},
            {.text = group_label(to, query, ranking, group)},
            {.text = note},
        };
        table_add_row(table, cells);
    }
}

void json_put_ranking(struct json_writer *json, const char *key, const struct query *query,
                      const struct ranking *ranking) {
    const struct profile *profile = query->profile;
    json_put_array(json, key);
    for (size_t rank = 0; rank < ranking->order.len; rank++) {
        const struct group *group = ranking_group(ranking, rank);
        json_put_object(json, NULL);
        if (ranking->key.by == BY_FUNCTION)
            json_put_function(json, profile, group->function);
        else
            json_put_string(json, "name", group->name);
        if (ranking->key.by == BY_LINE) {
            json_put_known_string(json, "file", profile_string(profile, group->file));
            json_put_known_number(json, "line", group->line);
        }
        json_put_number(json, "self", group->self);
        json_put_number(json, "total", group->total);
        json_put_number(json, "count", group->count);
        if (ranking->key.by == BY_FUNCTION) {
            struct site hottest = ranking->hottest_lines[group->function];
            json_put_known_number(json, "hottest_line", hottest.line);
        }
        if (ranking->has_cpu)
            json_put_number(json, "self_cpu", group->self_cpu);
        json_end_object(json);
    }
    json_end_array(json);
}
