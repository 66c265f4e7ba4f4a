#include "output/results/info.h"

#include "model/numbers.h"
#include "output/results/description.h"
#include "output/sparkline.h"

#include <math.h>

enum { TAGS_SHOWN = 12 };

static const char *const symbol_sources[] = {"none",    "profile", "debug-info", "symbol-table",
                                             "sidecar", "jit-map", "kallsyms"};
static const char *const symbol_problems[] = {NULL, "not-found", "rebuilt", "unreadable"};

// `thread` points into the ranking's order.
static const double *activity_of(const struct info_result *info, const uint32_t *thread) {
    return series_of_group(&info->activity, (size_t)(thread - info->threads.order.items));
}

static const char *draw_activity(struct document *document, const struct info_result *info,
                                 const uint32_t *thread) {
    if (!info->has_activity)
        return NULL;
    LOCAL_BUFFER(drawn);
    sparkline_bars(&drawn, activity_of(info, thread), ACTIVITY_SLICES);
    return arena_copy(&document->text, buffer_text(&drawn));
}

static void add_threads(struct document *document, const struct info_result *info) {
    const struct profile *profile = info->query->profile;
    const struct column columns[] = {
        {"Weight", "weight", COLUMN_WEIGHT},
        {"Share", "percent", COLUMN_PERCENT},
        {info->query->subset->weight->has_cpu ? "CPU" : NULL, "cpu", COLUMN_TIME},
        {"Activity over time", NULL, COLUMN_FIGURE},
        {"Thread", "name", COLUMN_NAME},
        {"Process", "process", COLUMN_NOTE},
    };
    const struct health *health = &info->query->health;
    document_add(document, BLOCK_HEADING, "Threads: %zu, in %zu process%s", health->threads,
                 health->processes, health->processes == 1 ? "" : "es");
    struct table *table = document_add_table(document, "threads", info->query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    VECTOR_EACH (id, &info->threads.order) {
        const struct group *group = &info->threads.totals.groups.items[*id];
        const struct thread *thread = &profile->threads.items[*id];
        const char *process = arena_printf(
            &document->text, "%s%s%s", profile_string(profile, thread->process),
            thread->process && thread->pid ? " " : "", profile_string(profile, thread->pid));
        table_add_row(
            table, (struct cell[]){{.number = group->self},
                                   {.number = subset_percent(info->query->subset, group->self)},
                                   {.number = info->query->subset->weight->has_cpu ? group->self_cpu
                                                                                   : (double)NAN},
                                   {.text = draw_activity(document, info, id)},
                                   {.text = group->name},
                                   {.text = process}});
    }
    document_add_more(document, info->threads.order.len, info->threads.present, "threads");
}

static void add_libraries(struct document *document, const struct info_result *info) {
    static const struct column columns[] = {
        {"Self%", "self_percent", COLUMN_PERCENT}, {"Total%", "total_percent", COLUMN_PERCENT},
        {"Library", "name", COLUMN_NAME},          {"Symbols", "symbols", COLUMN_NAME},
        {"From", "symbols_path", COLUMN_NOTE},
    };
    const struct profile *profile = info->query->profile;
    document_add(document, BLOCK_HEADING, "Libraries: %zu", info->library_count);
    struct table *table = document_add_table(
        document, "libraries", info->query->subset->weight->unit, columns, COUNT_OF(columns));
    VECTOR_EACH (id, &info->library_order) {
        const struct group *group = &info->libraries.groups.items[*id];
        const struct library *library = &profile->libraries.items[*id];
        table_add_row(table, (struct cell[]){
                                 {.number = subset_percent(info->query->subset, group->self)},
                                 {.number = subset_percent(info->query->subset, group->total)},
                                 {.text = group->name,
                                  .tone = *id == profile->main_library ? TONE_STRONG : TONE_PLAIN},
                                 {.text = symbol_sources[library->symbols]},
                                 {.text = profile_string(profile, library->symbols_path)}});
    }
    document_add_more(document, info->library_order.len, info->library_count, "libraries");
    VECTOR_EACH (id, &info->library_order) {
        const struct library *library = &profile->libraries.items[*id];
        if (library->problem)
            document_add(document, BLOCK_NOTE, "%s (%s): %s", profile_library_name(profile, *id),
                         symbol_problems[library->problem],
                         profile_string(profile, library->problem_detail));
    }
}

static void add_facts(struct document *document, const struct query *query) {
    const struct profile *profile = query->profile;
    const struct source *source = &profile->sources.items[0];
    LOCAL_BUFFER(line);
    describe_source(query, &line);
    document_add(document, BLOCK_HEADING, "%s", line.data);
    document_add(document, BLOCK_LINE, "Format: %s%s%s", source->format,
                 source->version ? ", version " : "", profile_string(profile, source->version));
    buffer_truncate(&line, 0);
    describe_samples(query, &line);
    if (source->duration > 0)
        buffer_printf(&line, " over %s", number_weight(source->duration, UNIT_NANOSECONDS).text);
    document_add(document, BLOCK_LINE, "Recorded: %s", line.data);
    buffer_truncate(&line, 0);
    VECTOR_EACH (weight, &profile->offered) {
        buffer_printf(&line, "%s%s (%s%s)", line.len ? ", " : "",
                      profile_string(profile, weight->name), unit_name(weight->unit),
                      weight->name == query->subset->weight->name ? "; shown" : "");
    }
    document_add(document, BLOCK_LINE, "Weights: %s", line.data);
    buffer_truncate(&line, 0);
    for (size_t i = 0; i < MIN(profile->listed_tags.len, TAGS_SHOWN); i++)
        buffer_printf(&line, "%s%s", i ? ", " : "",
                      profile_string(profile, profile->listed_tags.items[i]));
    if (line.len)
        document_add(document, BLOCK_LINE, "Tags: %s%s", line.data,
                     profile->listed_tags.len > TAGS_SHOWN ? ", and more in --json" : "");
    document_add_filters(document, query);
}

static void write_document(const struct info_result *info, struct rendering *to) {
    const struct query *query = info->query;
    SCOPED(document_free) struct document document = {0};
    add_facts(&document, query);
    document_add_warnings(&document, &query->warnings);
    add_threads(&document, info);
    if (info->library_count)
        add_libraries(&document, info);
    bool shows_warnings = to->format != FORMAT_CSV;
    render_document(to, &document, shows_warnings ? NULL : &query->warnings);
}

static void put_name(struct json_writer *json, const struct profile *profile, const char *key,
                     string_id id) {
    json_put_known_string(json, key, profile_string(profile, id));
}

static void put_threads(struct json_writer *json, const struct info_result *info) {
    const struct profile *profile = info->query->profile;
    json_put_array(json, "threads");
    VECTOR_EACH (id, &info->threads.order) {
        const struct thread *thread = &profile->threads.items[*id];
        const struct group *group = &info->threads.totals.groups.items[*id];
        json_put_object(json, NULL);
        put_name(json, profile, "name", thread->name);
        put_name(json, profile, "tid", thread->tid);
        put_name(json, profile, "process", thread->process);
        put_name(json, profile, "pid", thread->pid);
        json_put_number(json, "weight", group->self);
        json_put_number(json, "cpu",
                        info->query->subset->weight->has_cpu ? group->self_cpu : (double)NAN);
        json_put_array(json, "activity");
        for (size_t i = 0; info->has_activity && i < ACTIVITY_SLICES; i++)
            json_put_number(json, NULL, round(fabs(activity_of(info, id)[i]) * 100) / 100);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_libraries(struct json_writer *json, const struct info_result *info) {
    const struct profile *profile = info->query->profile;
    json_put_array(json, "libraries");
    VECTOR_EACH (id, &info->library_order) {
        const struct library *library = &profile->libraries.items[*id];
        json_put_object(json, NULL);
        put_name(json, profile, "name", library->name);
        put_name(json, profile, "path", library->path);
        put_name(json, profile, "build_id", library->build_id);
        json_put_bool(json, "main", *id == profile->main_library);
        json_put_number(json, "self", info->libraries.groups.items[*id].self);
        json_put_number(json, "total", info->libraries.groups.items[*id].total);
        json_put_string(json, "symbols", symbol_sources[library->symbols]);
        put_name(json, profile, "symbols_path", library->symbols_path);
        json_put_string(json, "problem", symbol_problems[library->problem]);
        put_name(json, profile, "detail", library->problem_detail);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_json(const struct info_result *info, struct rendering *to) {
    const struct profile *profile = info->query->profile;
    const struct source *source = &profile->sources.items[0];
    struct json_writer json = json_begin_result(to, &info->query->warnings);
    json_put_scope(&json, info->query);
    json_put_string(&json, "format", source->format);
    put_name(&json, profile, "version", source->version);
    put_name(&json, profile, "producer", source->producer);
    put_name(&json, profile, "product", source->product);
    json_put_known_number(&json, "interval", source->interval);
    json_put_known_number(&json, "duration", source->duration);
    json_put_array(&json, "weights");
    VECTOR_EACH (weight, &profile->offered) {
        json_put_object(&json, NULL);
        put_name(&json, profile, "name", weight->name);
        json_put_string(&json, "unit", unit_name(weight->unit));
        json_end_object(&json);
    }
    json_end_array(&json);
    json_put_array(&json, "tags");
    VECTOR_EACH (tag, &profile->listed_tags) {
        put_name(&json, profile, NULL, *tag);
    }
    json_end_array(&json);
    put_threads(&json, info);
    put_libraries(&json, info);
    json_end_object(&json);
}

void info_render(const struct info_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        write_json(result, to);
    else
        write_document(result, to);
}
