// The question of `stacks`: the hottest whole call paths.
#pragma once

#include "analysis/paths.h"
#include "engine/query.h"

struct stacks_result {
    const struct query *query;
    struct paths paths;
};

// Ranks at most `limit` paths; 0 is all.
struct stacks_result stacks_answer(const struct query *query, size_t limit);
void stacks_result_free(struct stacks_result *result);
