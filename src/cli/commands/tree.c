// profq tree: the call tree, top-down or inverted.
#include "analysis/outline.h"
#include "cli/bridge.h"

#include <math.h>

// Deeper levels are drawn at this one.
enum { LEVELS_DRAWN = 200 };

struct settings {
    bool invert, no_fold;
    size_t depth;
    double min_percent;
};

static bool write_json(const struct query *query, const outline *lines) {
    const struct settings *settings = invocation_of(query)->settings;
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_bool(&json, "inverted", settings->invert);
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
    return json_result_close(&json, invocation_of(query));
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

static struct cell name_cell(struct document *document, struct query *query,
                             const struct outline_line *line) {
    const struct settings *settings = invocation_of(query)->settings;
    if (line->kind == OUTLINE_NODE)
        return (struct cell){.text = shown_name(query, line->function)};
    const char *noun = line->kind == OUTLINE_FOLDED ? "frame"
                       : !line->parent              ? "function"
                       : settings->invert           ? "caller"
                                                    : "callee";
    const char *text = arena_printf(&document->text, "(%u %s %s%s)", line->count,
                                    line->kind == OUTLINE_FOLDED ? "folded" : "pruned", noun,
                                    line->count == 1 ? "" : "s");
    return (struct cell){.text = text, .tone = TONE_FAINT};
}

static bool write_document(struct query *query, const outline *lines) {
    const struct settings *settings = invocation_of(query)->settings;
    const struct column columns[] = {
        {NULL, "id", COLUMN_COUNT},
        {NULL, "parent", COLUMN_COUNT},
        {NULL, "depth", COLUMN_COUNT},
        {"Total", "total", COLUMN_WEIGHT},
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {NULL, "self", COLUMN_WEIGHT},
        {settings->invert ? NULL : "Self%", "self_percent", COLUMN_PERCENT},
        {settings->invert ? "Function, then its callers" : "Function, then its callees", "name",
         COLUMN_NAME},
    };
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, query);
    struct table *table = document_add_table(&document, "nodes", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    table->preformatted = true;
    bool for_people = invocation_of(query)->shared.format != FORMAT_CSV;
    bool has_more[LEVELS_DRAWN] = {0};
    VECTOR_EACH (line, lines) {
        double percent = subset_percent(query->subset, line->total);
        struct cell name = name_cell(&document, query, line);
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
    return result_write(invocation_of(query), &document, &query->warnings);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), needs))
        return false;
    enum output_format format = invocation->shared.format;
    struct outline_options options = {.inverted = settings->invert,
                                      .max_depth = settings->depth,
                                      .max_children = invocation->shared.top,
                                      .min_percent = settings->min_percent,
                                      .fold = !settings->no_fold &&
                                              (format == FORMAT_TEXT || format == FORMAT_MARKDOWN)};
    SCOPED(vector_free) outline lines = outline_make(loaded.query.subset, options);
    return result_is_json(invocation) ? write_json(&loaded.query, &lines)
                                      : write_document(&loaded.query, &lines);
}

static const struct option options[] = {
    {"invert", 0, OPTION_FLAG, offsetof(struct settings, invert), NULL,
     "start from where the weight is spent, and list callers"},
    {"depth", 0, OPTION_COUNT, offsetof(struct settings, depth), "N",
     "prune frames deeper than this"},
    {"min-pct", 0, OPTION_NUMBER, offsetof(struct settings, min_percent), "P",
     "prune branches with a smaller share (default 1)"},
    {"no-fold", 0, OPTION_FLAG, offsetof(struct settings, no_fold), NULL,
     "show every frame of a long chain"},
    {0},
};

static const char *const examples[] = {
    "profq tree profile.json.gz --mine",
    "How the weight divides, through your own code.",
    "profq tree profile.json.gz --root parse_file --depth 3",
    "What is under one function.",
    "profq tree profile.json.gz --invert --min-pct 5",
    "The hottest functions, and how they are reached.",
    NULL,
};

const struct command tree_command = {
    .name = "tree",
    .operands = "PROFILE...",
    .summary = "Show the call tree, top-down or inverted",
    .description = "A chain of only children stays on one level, marked with an arrow, and its "
                   "middle is folded. What is pruned is summed in one line. --top limits the "
                   "children of each function.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.min_percent = 1},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .run = run,
};
