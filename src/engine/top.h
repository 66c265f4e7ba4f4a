// The question of `top`: a ranking, and whether chosen functions stay within their budgets.
#pragma once

#include "engine/ranking.h"

struct top_question {
    struct ranking_question ranking;
    string_vector budgets; // each "RE=PCT"
};

// The functions that match a pattern, taken together.
struct budget {
    const char *pattern;
    double allowed;         // percent
    double weight, percent; // of the samples that hold any of them
    bool is_over;
};

struct top_result {
    const struct query *query;
    struct ranking ranking;
    VECTOR(struct budget) budgets;
    struct warnings warnings; // the query's, and those about budgets
    struct arena text;
};

// Finds the mistakes that show without a profile, so that they do not cost a load.
bool top_check(const struct top_question *question, struct error *err);
struct needs top_needs(const struct top_question *question);

// Fills a zeroed result, which must be freed even on failure.
bool top_answer(struct top_result *result, const struct query *query,
                const struct top_question *question, struct error *err);
void top_result_free(struct top_result *result);

// Sets STATUS_GATE_FAILED, naming each budget that is exceeded, if there is any.
bool top_enforce(const struct top_result *result, struct error *err);
