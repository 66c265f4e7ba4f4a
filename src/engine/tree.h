// The question of `tree`: the call tree, top-down or inverted, pruned to a list of lines.
#pragma once

#include "analysis/outline.h"
#include "engine/query.h"

struct tree_result {
    const struct query *query;
    bool inverted;
    outline lines;
};

struct tree_result tree_answer(const struct query *query, struct outline_options question);
void tree_result_free(struct tree_result *result);
