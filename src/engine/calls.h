// The question of `calls`: a function's callers and callees.
#pragma once

#include "analysis/calls.h"
#include "engine/query.h"

struct calls_question {
    const char *function; // an exact name, a label, or a unique part of one
    size_t limit;         // of callers, and of callees; 0 is all
};

struct calls_result {
    const struct query *query;
    function_id function;
    struct calls calls; // cut to the limit
    size_t callers_present, callees_present;
    struct warnings warnings; // the query's, and those about this function
    struct query sparing;     // private: `query`, if --mine would have hidden the function
};

struct needs calls_needs(void);

// Fills a zeroed result. Fails if no one function has that name; the query's warnings may say why.
bool calls_answer(struct calls_result *result, const struct query *query,
                  struct calls_question question, struct error *err);
void calls_result_free(struct calls_result *result);
