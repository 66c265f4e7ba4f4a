// profq stacks: the hottest whole call paths.
#include "analysis/paths.h"
#include "cli/bridge.h"
#include "model/numbers.h"

#include <math.h>

struct settings {
    size_t depth;
};

static bool write_json(const struct query *query, const struct paths *paths) {
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_paths(&json, query->subset, paths);
    json_put_integer(&json, "omitted", (int64_t)(paths->count - paths->hottest.len));
    return json_result_close(&json, invocation_of(query));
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

static void add_folded(struct document *document, struct table *table, struct query *query,
                       const u32_vector *functions, double weight) {
    LOCAL_BUFFER(joined);
    VECTOR_EACH (function, functions) {
        buffer_printf(&joined, "%s%s", joined.len ? ";" : "", shown_name(query, *function));
    }
    add_row(table, query->subset, weight,
            (struct cell){.text = arena_copy(&document->text, buffer_text(&joined))});
}

// One line a frame; a function that calls itself takes one line in all.
static void add_listed(struct document *document, struct table *table, struct query *query,
                       const u32_vector *functions, double weight) {
    const struct settings *settings = invocation_of(query)->settings;
    size_t left = functions->len;
    for (size_t shown = 0; left && (!settings->depth || shown < settings->depth); shown++) {
        function_id function = functions->items[left - 1];
        size_t repeats = 0;
        for (; left && functions->items[left - 1] == function; left--)
            repeats++;
        const char *label = shown_name(query, function);
        if (repeats > 1)
            label = arena_printf(&document->text, "%s (%zu deep)", label, repeats);
        struct cell name = {
            .text = label, .indent = shown ? "  " : NULL, .tone = shown ? TONE_PLAIN : TONE_STRONG};
        add_row(table, query->subset, shown ? (double)NAN : weight, name);
    }
    if (left) {
        const char *more = arena_printf(&document->text, "… %zu more", left);
        add_row(table, query->subset, NAN,
                (struct cell){.text = more, .indent = "  ", .tone = TONE_FAINT});
    }
}

static bool write_document(struct query *query, const struct paths *paths) {
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, query);
    struct table *table = document_add_table(&document, "stacks", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    table->preformatted = true;
    bool folded = invocation_of(query)->shared.format == FORMAT_CSV;
    SCOPED(vector_free) u32_vector functions = {0};
    VECTOR_EACH (path, &paths->hottest) {
        subset_stack_functions(query->subset, path->stack, &functions);
        (folded ? add_folded : add_listed)(&document, table, query, &functions, path->weight);
    }
    document_add_more(&document, paths->hottest.len, paths->count, "stacks");
    return result_write(invocation_of(query), &document, &query->warnings);
}

static bool run(struct invocation *invocation) {
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), needs))
        return false;
    SCOPED(paths_free)
    struct paths paths = paths_compute(loaded.query.subset, invocation->shared.top);
    return result_is_json(invocation) ? write_json(&loaded.query, &paths)
                                      : write_document(&loaded.query, &paths);
}

static const struct option options[] = {
    {"depth", 0, OPTION_COUNT, offsetof(struct settings, depth), "N",
     "lines of text for each stack; 0 is all (default 8)"},
    {0},
};

static const char *const examples[] = {
    "profq stacks perf.data",
    "The ten hottest call paths.",
    "profq stacks perf.data --focus malloc --depth 0",
    "Whole paths that go through malloc.",
    NULL,
};

const struct command stacks_command = {
    .name = "stacks",
    .operands = "PROFILE...",
    .summary = "List the hottest call paths",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.depth = 8},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 10,
    .run = run,
};
