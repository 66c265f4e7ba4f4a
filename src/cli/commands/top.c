// profq top: a ranked table, and budgets on it.
#include "cli/bridge.h"
#include "model/numbers.h"
#include "names/pattern.h"

struct settings {
    enum group_by by;
    enum sort_by sort;
    string_vector budgets;
};

struct budget {
    const char *pattern;
    double allowed, weight, percent;
};

struct budgets {
    VECTOR(struct budget) list;
    struct arena patterns;
};

static void budgets_free(struct budgets *budgets) {
    vector_free(&budgets->list);
    arena_free(&budgets->patterns);
}

static bool is_over(const struct budget *budget) {
    return budget->percent > budget->allowed + 1e-9;
}

// The pattern may hold '=' itself, so the last one counts.
static bool parse_budgets(const string_vector *spellings, struct budgets *budgets,
                          struct error *err) {
    VECTOR_EACH (spelled, spellings) {
        const char *equals = strrchr(*spelled, '=');
        struct text share = text_of(equals ? equals + 1 : "");
        text_strip_suffix(&share, "%");
        struct budget budget = {0};
        if (!equals || !text_to_double(share, &budget.allowed) || budget.allowed < 0)
            return error_set(err, STATUS_USAGE, "--budget: '%s' is not RE=PCT, as in 'malloc=5'",
                             *spelled);
        budget.pattern = arena_copy(&budgets->patterns, text_between(*spelled, equals));
        VECTOR_PUSH(&budgets->list, budget);
    }
    return true;
}

struct matching {
    const struct subset *subset;
    const bool *functions;
};

static uint32_t group_by_match(void *context, frame_id frame, uint32_t level) {
    const struct matching *matching = context;
    return matching->functions[subset_site(matching->subset, frame, level)->function];
}

// The matching functions are one group, so a sample that holds several of them counts once.
static bool measure_budget(struct query *query, struct budget *budget) {
    const struct invocation *invocation = invocation_of(query);
    bool known = true;
    OWNED bool *matched = NEW_ZEROED(bool, query->profile->functions.len);
    if (!pattern_match_functions(query->profile, budget->pattern, "--budget",
                                 &invocation->request.read.input.limits, matched, invocation->err))
        known = false;
    struct matching matching = {query->subset, matched};
    SCOPED(totals_free)
    struct totals totals =
        totals_compute_custom(query->subset, 2, group_by_match, &matching, TOTALS_TOTAL);
    budget->weight = totals.groups.items[true].total;
    budget->percent = subset_percent(query->subset, budget->weight);
    if (!known && budget->weight == 0) // else it matched what a filter made, such as "[other]"
        pattern_warn_unmatched(query->profile, budget->pattern, "--budget", &query->warnings);
    return !error_is_set(invocation->err);
}

static void add_budgets(struct document *document, const struct query *query,
                        const struct budgets *budgets) {
    static const struct column columns[] = {
        {"Total", "total", COLUMN_WEIGHT},
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"Budget", "budget_percent", COLUMN_PERCENT},
        {"Verdict", "verdict", COLUMN_NOTE},
        {"Functions", "name", COLUMN_NAME},
    };
    document_add(document, BLOCK_HEADING, "Budgets");
    struct table *table = document_add_table(document, "budgets", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    VECTOR_EACH (budget, &budgets->list) {
        const struct cell cells[COUNT_OF(columns)] = {
            {.number = budget->weight},
            {.number = budget->percent},
            {.number = budget->allowed},
            {.text = is_over(budget) ? "over" : "within",
             .tone = is_over(budget) ? TONE_BAD : TONE_GOOD},
            {.text = budget->pattern},
        };
        table_add_row(table, cells);
    }
}

static bool write_document(struct query *query, const struct ranking *ranking,
                           const struct budgets *budgets) {
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, query);
    ranking_add_table(&document, query, ranking, SIZE_MAX);
    document_add_more(&document, ranking->order.len, ranking->present,
                      group_plural(ranking->key.by));
    if (budgets->list.len)
        add_budgets(&document, query, budgets);
    return result_write(invocation_of(query), &document, &query->warnings);
}

static bool write_json(const struct query *query, const struct ranking *ranking,
                       const struct budgets *budgets) {
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_ranking(&json, ranking->key.by == BY_FUNCTION ? "functions" : "groups", query,
                     ranking);
    json_put_integer(&json, "omitted", (int64_t)(ranking->present - ranking->order.len));
    json_put_array(&json, "budgets");
    VECTOR_EACH (budget, &budgets->list) {
        json_put_object(&json, NULL);
        json_put_string(&json, "pattern", budget->pattern);
        json_put_number(&json, "total", budget->weight);
        json_put_number(&json, "percent", budget->percent);
        json_put_number(&json, "budget", budget->allowed);
        json_put_bool(&json, "over", is_over(budget));
        json_end_object(&json);
    }
    json_end_array(&json);
    return json_result_close(&json, invocation_of(query));
}

static bool enforce(const struct budgets *budgets, struct error *err) {
    VECTOR_EACH (budget, &budgets->list) {
        if (!is_over(budget))
            continue;
        if (error_is_set(err))
            error_append(err, "; ");
        error_set(err, STATUS_GATE_FAILED, "over budget: ");
        error_append(err, "'%s' has %.2f%%, and may have %s%%", budget->pattern, budget->percent,
                     number_exact(budget->allowed).text);
    }
    return !error_is_set(err);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    SCOPED(budgets_free) struct budgets budgets = {0};
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {.keep = grouping_needs(settings->by),
                          .totals = settings->by != BY_THREAD};
    if (!parse_budgets(&settings->budgets, &budgets, invocation->err) ||
        !load_query(&loaded, invocation, invocation_files(invocation, 0), needs))
        return false;
    VECTOR_EACH (budget, &budgets.list) {
        if (!measure_budget(&loaded.query, budget))
            return false;
    }
    SCOPED(ranking_free)
    struct ranking ranking =
        ranking_make(&loaded.query, settings->by, settings->sort, invocation->shared.top);
    bool written = result_is_json(invocation) ? write_json(&loaded.query, &ranking, &budgets)
                                              : write_document(&loaded.query, &ranking, &budgets);
    return written && enforce(&budgets, invocation->err);
}

static const struct option options[] = {
    {"by", 0, OPTION_CHOICE, offsetof(struct settings, by), GROUP_BY_CHOICES, "what a row is"},
    {"sort", 0, OPTION_CHOICE, offsetof(struct settings, sort), "self|total|count|name",
     "count is the samples that hold a row, or its calls"},
    {"budget", 0, OPTION_LIST, offsetof(struct settings, budgets), "RE=PCT",
     "exit 1 if matching functions have a larger total share"},
    {0},
};

static const char *const examples[] = {
    "profq top profile.json.gz",
    "The functions with the most self weight.",
    "profq top profile.json.gz --by crate --sort total",
    "Crates, with everything that they call.",
    "profq top cpu.pprof --budget 'runtime\\.gc=10'",
    "Fail a CI job if collection takes over 10%.",
    NULL,
};

const struct command top_command = {
    .name = "top",
    .operands = "PROFILE...",
    .summary = "Rank functions, lines, files, libraries, crates, threads or categories",
    .description = "Self is the weight spent in a row's own code. Total adds what it calls, and "
                   "counts a sample once however deep the recursion.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 20,
    .run = run,
};
