#include "engine/top.h"

#include "analysis/edge_totals.h"
#include "model/numbers.h"
#include "names/pattern.h"

// The pattern may hold '=' itself, so the last one counts.
static bool parse_budgets(const string_vector *spellings, struct top_result *result,
                          struct error *err) {
    VECTOR_EACH (spelled, spellings) {
        const char *equals = strrchr(*spelled, '=');
        struct text share = text_of(equals ? equals + 1 : "");
        text_strip_suffix(&share, "%");
        struct budget budget = {0};
        if (!equals || !text_to_double(share, &budget.allowed) || budget.allowed < 0)
            return error_set(err, STATUS_USAGE, "--budget: '%s' is not RE=PCT, as in 'malloc=5'",
                             *spelled);
        budget.pattern = arena_copy(&result->text, text_between(*spelled, equals));
        VECTOR_PUSH(&result->budgets, budget);
    }
    return true;
}

bool top_check(const struct top_question *question, struct error *err) {
    SCOPED(top_result_free) struct top_result unused = {0};
    return parse_budgets(&question->budgets, &unused, err);
}

struct needs top_needs(const struct top_question *question) {
    enum group_by by = question->ranking.key.by;
    return (struct needs){.keep = grouping_needs(by) | KEEP_NO_STACKS,
                          .totals = !grouping_is_by_row(by)};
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
static bool measure_budget(struct top_result *result, struct budget *budget, struct error *err) {
    const struct query *query = result->query;
    OWNED bool *matched = NEW_ZEROED(bool, query->profile->functions.len);
    bool known = pattern_match_functions(query->profile, budget->pattern, "--budget",
                                         &query->request.read.input.limits, matched, err);
    struct matching matching = {query->subset, matched};
    SCOPED(totals_free)
    struct totals totals =
        totals_compute_custom(query->subset, 2, group_by_match, &matching, TOTALS_TOTAL);
    budget->weight = totals.groups.items[true].total;
    budget->percent = subset_percent(query->subset, budget->weight);
    budget->is_over = budget->percent > budget->allowed + 1e-9;
    edge_totals_check_budget(query->subset, matched, budget->pattern, &result->warnings);
    // A pattern may match no recorded function, yet one that a filter made, such as "[other]".
    if (!known && budget->weight == 0)
        pattern_warn_unmatched(query->profile, budget->pattern, "--budget", &result->warnings);
    return !error_is_set(err);
}

bool top_answer(struct top_result *result, const struct query *query,
                const struct top_question *question, struct error *err) {
    result->query = query;
    result->warnings = query_copy_warnings(query);
    if (!parse_budgets(&question->budgets, result, err))
        return false;
    VECTOR_EACH (budget, &result->budgets) {
        if (!measure_budget(result, budget, err))
            return false;
    }
    row_groups_check(query->subset, question->ranking.key, &result->warnings);
    edge_totals_check_grouping(query->subset, question->ranking.key.by, &result->warnings);
    result->ranking = ranking_compute(query, question->ranking);
    return true;
}

void top_result_free(struct top_result *result) {
    ranking_free(&result->ranking);
    vector_free(&result->budgets);
    warnings_free(&result->warnings);
    arena_free(&result->text);
}

bool top_enforce(const struct top_result *result, struct error *err) {
    VECTOR_EACH (budget, &result->budgets) {
        if (!budget->is_over)
            continue;
        if (error_is_set(err))
            error_append(err, "; ");
        error_set(err, STATUS_GATE_FAILED, "over budget: ");
        error_append(err, "'%s' has %.2f%%, and may have %s%%", budget->pattern, budget->percent,
                     number_exact(budget->allowed).text);
    }
    return !error_is_set(err);
}
