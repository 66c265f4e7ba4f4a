#include "output/results/calls.h"

static void put_edges(struct json_writer *json, const struct query *query, const char *key,
                      const call_edges *edges, bool is_counted) {
    json_put_array(json, key);
    for (size_t i = 0; i < edges->len; i++) {
        json_put_object(json, NULL);
        json_put_function(json, query->profile, edges->items[i].function);
        json_put_number(json, "weight", edges->items[i].weight);
        if (is_counted)
            json_put_number(json, "count", edges->items[i].calls);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_json(const struct calls_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const struct calls *calls = &result->calls;
    struct json_writer json = json_begin_result(to, &result->warnings);
    json_put_scope(&json, query);
    json_put_object(&json, "function");
    json_put_function(&json, query->profile, result->function);
    json_put_number(&json, "self", calls->self);
    json_put_number(&json, "total", calls->total);
    if (calls->is_counted)
        json_put_number(&json, "count", calls->count);
    json_end_object(&json);
    put_edges(&json, query, "callers", &calls->callers, calls->is_counted);
    put_edges(&json, query, "callees", &calls->callees, calls->is_counted);
    json_end_object(&json);
}

struct listing {
    struct document document;
    struct table *table;
    const struct query *query;
    const struct rendering *to;
    double total;
};

static void add_row(struct listing *listing, const char *role, double weight, double calls,
                    struct cell name) {
    double of_function = listing->total != 0 ? 100 * weight / listing->total : 0;
    table_add_row(listing->table,
                  (struct cell[]){{.text = role},
                                  {.number = weight},
                                  {.number = subset_percent(listing->query->subset, weight)},
                                  {.number = of_function},
                                  {.number = of_function},
                                  {.number = calls},
                                  name});
}

static void add_edges(struct listing *listing, const char *role, const call_edges *edges) {
    for (size_t i = 0; i < edges->len; i++)
        add_row(listing, role, edges->items[i].weight, edges->items[i].calls,
                (struct cell){
                    .text = rendering_name(listing->to, listing->query, edges->items[i].function),
                    .indent = "  "});
}

static void write_document(const struct calls_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const struct calls *calls = &result->calls;
    const struct column columns[] = {
        {"Role", "role", COLUMN_NAME},
        {"Weight", "weight", COLUMN_WEIGHT},
        {"Of all", "percent", COLUMN_PERCENT},
        {"Of its total", "percent_of_function", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {calls->is_counted ? "Calls" : NULL, calls->is_counted ? "count" : NULL, COLUMN_COUNT},
        {"Function", "name", COLUMN_NAME},
    };
    struct listing listing = {.query = query, .to = to, .total = calls->total};
    struct document *document = &listing.document;
    document_add_scope(document, query);
    listing.table = document_add_table(document, "calls", query->subset->weight->unit, columns,
                                       COUNT_OF(columns));
    struct cell name = {.text = rendering_name(to, query, result->function), .tone = TONE_STRONG};
    add_edges(&listing, "caller", &calls->callers);
    add_row(&listing, "total", calls->total, calls->count, name);
    add_row(&listing, "self", calls->self, NAN, name);
    add_edges(&listing, "callee", &calls->callees);
    document_add_more(document, calls->callers.len, result->callers_present, "callers");
    document_add_more(document, calls->callees.len, result->callees_present, "callees");
    render_document(to, document, &result->warnings);
    document_free(document);
}

void calls_render(const struct calls_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        write_json(result, to);
    else
        write_document(result, to);
}
