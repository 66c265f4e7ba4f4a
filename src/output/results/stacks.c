#include "output/results/stacks.h"

#include "analysis/call_runs.h"

#include <math.h>

void json_put_paths(struct json_writer *json, const struct subset *subset,
                    const struct paths *paths) {
    SCOPED(vector_free) u32_vector functions = {0};
    json_put_array(json, "stacks");
    VECTOR_EACH (path, &paths->hottest) {
        subset_stack_functions(subset, path->stack, &functions);
        json_put_object(json, NULL);
        json_put_number(json, "weight", path->weight);
        json_put_array(json, "frames");
        VECTOR_EACH (function, &functions) {
            json_put_string(json, NULL, profile_function_name(subset->profile, *function));
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_json(const struct query *query, const struct paths *paths, struct rendering *to) {
    struct json_writer json = json_begin_result(to, &query->warnings);
    json_put_scope(&json, query);
    json_put_paths(&json, query->subset, paths);
    json_put_integer(&json, "omitted", (int64_t)(paths->count - paths->hottest.len));
    json_end_object(&json);
}

static const struct column columns[] = {
    {"Weight", "weight", COLUMN_WEIGHT},
    {"Share", "percent", COLUMN_PERCENT},
    {"", NULL, COLUMN_BAR},
    {"Stack, innermost first", "stack", COLUMN_NAME},
};

static void add_row(struct table *table, const struct subset *subset, double weight,
                    struct cell name) {
    double percent = subset_percent(subset, weight);
    table_add_row(
        table, (struct cell[]){{.number = weight}, {.number = percent}, {.number = percent}, name});
}

static void add_folded(struct document *document, struct table *table, const struct query *query,
                       const struct path *path) {
    SCOPED(vector_free) u32_vector functions = {0};
    subset_stack_functions(query->subset, path->stack, &functions);
    LOCAL_BUFFER(joined);
    VECTOR_EACH (function, &functions) {
        buffer_printf(&joined, "%s%s", joined.len ? ";" : "",
                      profile_function_name(query->profile, *function));
    }
    add_row(table, query->subset, path->weight,
            (struct cell){.text = arena_copy(&document->text, buffer_text(&joined))});
}

// One line a frame; a function that calls itself takes one line in all.
static void add_listed(struct document *document, struct table *table, const struct query *query,
                       struct call_runs *runs, const struct path *path, size_t depth) {
    struct stack_rest rest = call_runs_begin(runs, path->stack);
    for (size_t shown = 0; rest.calls && (!depth || shown < depth); shown++) {
        struct call_run run = call_runs_next(runs, rest);
        rest = run.rest;
        const char *label = query_label(query, run.function);
        if (run.repeats > 1)
            label = arena_printf(&document->text, "%s (%zu deep)", label, run.repeats);
        struct cell name = {
            .text = label, .indent = shown ? "  " : NULL, .tone = shown ? TONE_PLAIN : TONE_STRONG};
        add_row(table, query->subset, shown ? (double)NAN : path->weight, name);
    }
    if (rest.calls) {
        const char *more = arena_printf(&document->text, "… %zu more", rest.calls);
        add_row(table, query->subset, NAN,
                (struct cell){.text = more, .indent = "  ", .tone = TONE_FAINT});
    }
}

static void write_document(const struct query *query, const struct paths *paths, size_t depth,
                           struct rendering *to) {
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, query);
    struct table *table = document_add_table(&document, "stacks", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    table->preformatted = true;
    SCOPED(call_runs_free) struct call_runs runs = {.subset = query->subset};
    VECTOR_EACH (path, &paths->hottest) {
        if (to->format == FORMAT_CSV)
            add_folded(&document, table, query, path);
        else
            add_listed(&document, table, query, &runs, path, depth);
    }
    document_add_more(&document, paths->hottest.len, paths->count, "stacks");
    render_document(to, &document, &query->warnings);
}

void stacks_render(const struct stacks_result *result, size_t depth, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        write_json(result->query, &result->paths, to);
    else
        write_document(result->query, &result->paths, depth, to);
}
