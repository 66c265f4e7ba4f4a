// profq calls: a function's callers and callees.
#include "analysis/calls.h"
#include "analysis/lookup.h"
#include "cli/bridge.h"

static size_t shown_count(const struct query *query, const call_edges *edges) {
    size_t top = invocation_of(query)->shared.top;
    return top ? MIN(top, edges->len) : edges->len;
}

static void put_edges(struct json_writer *json, const struct query *query, const char *key,
                      const call_edges *edges) {
    json_put_array(json, key);
    for (size_t i = 0; i < shown_count(query, edges); i++) {
        json_put_object(json, NULL);
        json_put_function(json, query->profile, edges->items[i].function);
        json_put_number(json, "weight", edges->items[i].weight);
        json_end_object(json);
    }
    json_end_array(json);
}

static bool write_json(const struct query *query, function_id function, const struct calls *calls) {
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_object(&json, "function");
    json_put_function(&json, query->profile, function);
    json_put_number(&json, "self", calls->self);
    json_put_number(&json, "total", calls->total);
    json_end_object(&json);
    put_edges(&json, query, "callers", &calls->callers);
    put_edges(&json, query, "callees", &calls->callees);
    return json_result_close(&json, invocation_of(query));
}

struct listing {
    struct document document;
    struct table *table;
    struct query *query;
    double total;
};

static void add_row(struct listing *listing, const char *role, double weight, struct cell name) {
    double of_function = listing->total != 0 ? 100 * weight / listing->total : 0;
    table_add_row(listing->table,
                  (struct cell[]){{.text = role},
                                  {.number = weight},
                                  {.number = subset_percent(listing->query->subset, weight)},
                                  {.number = of_function},
                                  {.number = of_function},
                                  name});
}

static void add_edges(struct listing *listing, const char *role, const call_edges *edges) {
    size_t shown = shown_count(listing->query, edges);
    for (size_t i = 0; i < shown; i++)
        add_row(listing, role, edges->items[i].weight,
                (struct cell){.text = shown_name(listing->query, edges->items[i].function),
                              .indent = "  "});
}

static bool write_document(struct query *query, function_id function, const struct calls *calls) {
    static const struct column columns[] = {
        {"Role", "role", COLUMN_NAME},
        {"Weight", "weight", COLUMN_WEIGHT},
        {"Of all", "percent", COLUMN_PERCENT},
        {"Of its total", "percent_of_function", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {"Function", "name", COLUMN_NAME},
    };
    struct listing listing = {.query = query, .total = calls->total};
    struct document *document = &listing.document;
    document_add_scope(document, query);
    listing.table = document_add_table(document, "calls", query->subset->weight->unit, columns,
                                       COUNT_OF(columns));
    struct cell name = {.text = shown_name(query, function), .tone = TONE_STRONG};
    add_edges(&listing, "caller", &calls->callers);
    add_row(&listing, "total", calls->total, name);
    add_row(&listing, "self", calls->self, name);
    add_edges(&listing, "callee", &calls->callees);
    document_add_more(document, shown_count(query, &calls->callers), calls->callers.len, "callers");
    document_add_more(document, shown_count(query, &calls->callees), calls->callees.len, "callees");
    bool written = result_write(invocation_of(query), document, &query->warnings);
    document_free(document);
    return written;
}

static bool run(struct invocation *invocation) {
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 1), needs))
        return false;
    function_id function =
        lookup_function(loaded.query.subset, invocation->operands.items[0], invocation->err);
    if (!function) {
        delivery_print_warnings(invocation, &loaded.query.warnings); // they may say why
        return false;
    }
    SCOPED(calls_free) struct calls calls = calls_compute(loaded.query.subset, function);
    return result_is_json(invocation) ? write_json(&loaded.query, function, &calls)
                                      : write_document(&loaded.query, function, &calls);
}

static const char *const examples[] = {
    "profq calls parse_file profile.json.gz",
    "Who calls parse_file, and what it calls.",
    "profq calls malloc perf.data --hide 'operator new'",
    "Who allocates, past a wrapper.",
    NULL,
};

const struct command calls_command = {
    .name = "calls",
    .operands = "FUNCTION PROFILE...",
    .summary = "Show a function's callers and callees",
    .description =
        "FUNCTION is an exact name, a name as profq printed it, or a unique part of one. "
        "A sample counts once for each caller and callee, so under recursion they can "
        "add up to more than the total.",
    .examples = examples,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .shared_groups = OPTIONS_USUAL,
    .default_top = 15,
    .run = run,
};
