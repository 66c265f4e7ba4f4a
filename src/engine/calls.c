#include "engine/calls.h"

#include "analysis/edge_totals.h"
#include "analysis/lookup.h"
#include "engine/ranking.h"

// Returns how many there were.
static size_t keep_first(call_edges *edges, size_t limit) {
    size_t present = edges->len;
    edges->len = limit ? MIN(limit, present) : present;
    return present;
}

struct needs calls_needs(void) {
    return (struct needs){.keep = KEEP_NO_STACKS};
}

// Under --mine, asking for malloc is asking which of one's own functions call it.
static bool find_function(struct calls_result *result, const char *wanted, struct error *err) {
    const struct query *query = result->query;
    struct request request = query->request;
    if (!request.selection.mine)
        return (result->function =
                    lookup_function(query->subset, query_function_totals(query), wanted, err));
    request.selection.mine = false;
    struct subset *whole =
        subset_new(query->profile, &request.selection, &request.read.input.limits, err);
    bool is_hidden = false;
    if (whole)
        result->function = lookup_function_or_hidden(query->subset, query_function_totals(query),
                                                     whole, wanted, &is_hidden, err);
    subset_drop(&whole);
    if (!result->function || !is_hidden)
        return result->function;
    request.selection.mine = true;
    request.selection.spared_function = result->function;
    result->query = &result->sparing;
    return query_open(&result->sparing, query->session, &request, (struct needs){0}, err);
}

bool calls_answer(struct calls_result *result, const struct query *query,
                  struct calls_question question, struct error *err) {
    result->query = query;
    if (!find_function(result, question.function, err))
        return false;
    result->calls = calls_compute(result->query->subset, result->function);
    result->callers_present = keep_first(&result->calls.callers, question.limit);
    result->callees_present = keep_first(&result->calls.callees, question.limit);
    result->warnings = query_copy_warnings(query);
    edge_totals_check_calls(result->query->subset, result->function, &result->warnings);
    return true;
}

void calls_result_free(struct calls_result *result) {
    calls_free(&result->calls);
    warnings_free(&result->warnings);
    query_free(&result->sparing);
}
