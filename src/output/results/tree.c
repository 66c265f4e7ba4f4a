#include "output/results/tree.h"

#include <math.h>

// Deeper levels are drawn at this one.
enum { LEVELS_DRAWN = 200 };

static void write_json(const struct tree_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const outline *lines = &result->lines;
    struct json_writer json = json_begin_result(to, &query->warnings);
    json_put_scope(&json, query);
    json_put_bool(&json, "inverted", result->inverted);
    json_put_array(&json, "nodes");
    VECTOR_EACH (line, lines) {
        json_put_object(&json, NULL);
        json_put_integer(&json, "id", line - lines->items + 1);
        json_put_known_number(&json, "parent", line->parent);
        json_put_integer(&json, "depth", line->depth);
        json_put_function(&json, query->profile, line->function);
        json_put_number(&json, "total", line->total);
        json_put_number(&json, "self", line->self);
        json_put_integer(&json, "pruned", line->count);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

// `has_more[level]` says whether the chain now open on that level has a sibling yet to come.
static const char *draw_branches(struct document *document, const struct outline_line *line,
                                 bool *has_more) {
    uint32_t level = MIN(line->level, LEVELS_DRAWN - 1);
    has_more[level] = !line->is_last;
    LOCAL_BUFFER(branches);
    for (uint32_t at = 1; at < level; at++)
        buffer_add_string(&branches, has_more[at] ? "│ " : "  ");
    if (level && line->continues)
        buffer_add_string(&branches, line->is_last ? "  " : "│ ");
    else if (level)
        buffer_add_string(&branches, line->is_last ? "└ " : "├ ");
    buffer_add_string(&branches, line->continues ? "↳ " : "");
    return arena_copy(&document->text, buffer_text(&branches));
}

static struct cell name_cell(struct document *document, const struct rendering *to,
                             const struct tree_result *result, const struct outline_line *line) {
    if (line->kind == OUTLINE_NODE)
        return (struct cell){.text = rendering_name(to, result->query, line->function)};
    const char *noun = line->kind == OUTLINE_FOLDED ? "frame"
                       : !line->parent              ? "function"
                       : result->inverted           ? "caller"
                                                    : "callee";
    const char *text = arena_printf(&document->text, "(%u %s %s%s)", line->count,
                                    line->kind == OUTLINE_FOLDED ? "folded" : "pruned", noun,
                                    line->count == 1 ? "" : "s");
    return (struct cell){.text = text, .tone = TONE_FAINT};
}

static void write_document(const struct tree_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const outline *lines = &result->lines;
    const struct column columns[] = {
        {NULL, "id", COLUMN_COUNT},
        {NULL, "parent", COLUMN_COUNT},
        {NULL, "depth", COLUMN_COUNT},
        {"Total", "total", COLUMN_WEIGHT},
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {NULL, "self", COLUMN_WEIGHT},
        {result->inverted ? NULL : "Self%", "self_percent", COLUMN_PERCENT},
        {result->inverted ? "Function, then its callers" : "Function, then its callees", "name",
         COLUMN_NAME},
    };
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, query);
    struct table *table = document_add_table(&document, "nodes", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    table->preformatted = true;
    bool for_people = to->format != FORMAT_CSV;
    bool has_more[LEVELS_DRAWN] = {0};
    VECTOR_EACH (line, lines) {
        double percent = subset_percent(query->subset, line->total);
        struct cell name = name_cell(&document, to, result, line);
        name.indent = draw_branches(&document, line, has_more);
        const struct cell cells[COUNT_OF(columns)] = {
            {.number = (double)(line - lines->items + 1)},
            {.number = line->parent ? (double)line->parent : (double)NAN},
            {.number = line->depth},
            {.number = line->total},
            {.number = percent},
            {.number = percent},
            {.number = line->self},
            {.number = for_people && line->self == 0 ? (double)NAN
                                                     : subset_percent(query->subset, line->self)},
            name,
        };
        table_add_row(table, cells);
    }
    render_document(to, &document, &query->warnings);
}

void tree_render(const struct tree_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        write_json(result, to);
    else
        write_document(result, to);
}
