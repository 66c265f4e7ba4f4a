#include "engine/calls.h"

#include "analysis/edge_totals.h"
#include "analysis/lookup.h"

// Returns how many there were.
static size_t keep_first(call_edges *edges, size_t limit) {
    size_t present = edges->len;
    edges->len = limit ? MIN(limit, present) : present;
    return present;
}

struct needs calls_needs(void) {
    return (struct needs){.keep = KEEP_NO_STACKS};
}

bool calls_answer(struct calls_result *result, const struct query *query,
                  struct calls_question question, struct error *err) {
    result->query = query;
    result->function = lookup_function(query->subset, question.function, err);
    if (!result->function)
        return false;
    result->calls = calls_compute(query->subset, result->function);
    result->callers_present = keep_first(&result->calls.callers, question.limit);
    result->callees_present = keep_first(&result->calls.callees, question.limit);
    result->warnings = query_copy_warnings(query);
    edge_totals_check_calls(query->subset, result->function, &result->warnings);
    return true;
}

void calls_result_free(struct calls_result *result) {
    calls_free(&result->calls);
    warnings_free(&result->warnings);
}
