#include "output/results/top.h"

#include "output/results/ranking.h"

static void add_budgets(struct document *document, const struct top_result *result) {
    static const struct column columns[] = {
        {"Total", "total", COLUMN_WEIGHT},
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"Budget", "budget_percent", COLUMN_PERCENT},
        {"Verdict", "verdict", COLUMN_NOTE},
        {"Functions", "name", COLUMN_NAME},
    };
    document_add(document, BLOCK_HEADING, "Budgets");
    struct table *table = document_add_table(
        document, "budgets", result->query->subset->weight->unit, columns, COUNT_OF(columns));
    VECTOR_EACH (budget, &result->budgets) {
        const struct cell cells[COUNT_OF(columns)] = {
            {.number = budget->weight},
            {.number = budget->percent},
            {.number = budget->allowed},
            {.text = budget->is_over ? "over" : "within",
             .tone = budget->is_over ? TONE_BAD : TONE_GOOD},
            {.text = budget->pattern},
        };
        table_add_row(table, cells);
    }
}

static void write_document(const struct top_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const struct ranking *ranking = &result->ranking;
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, query);
    document_add_ranking(&document, to, query, ranking, SIZE_MAX, NULL);
    document_add_more(&document, ranking->order.len, ranking->present,
                      group_plural(ranking->key.by));
    if (result->budgets.len)
        add_budgets(&document, result);
    render_document(to, &document, &result->warnings);
}

static void write_json(const struct top_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const struct ranking *ranking = &result->ranking;
    struct json_writer json = json_begin_result(to, &result->warnings);
    json_put_scope(&json, query);
    json_put_ranking(&json, ranking->key.by == BY_FUNCTION ? "functions" : "groups", query,
                     ranking);
    json_put_integer(&json, "omitted", (int64_t)(ranking->present - ranking->order.len));
    json_put_array(&json, "budgets");
    VECTOR_EACH (budget, &result->budgets) {
        json_put_object(&json, NULL);
        json_put_string(&json, "pattern", budget->pattern);
        json_put_number(&json, "total", budget->weight);
        json_put_number(&json, "percent", budget->percent);
        json_put_number(&json, "budget", budget->allowed);
        json_put_bool(&json, "over", budget->is_over);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

void top_render(const struct top_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        write_json(result, to);
    else
        write_document(result, to);
}
