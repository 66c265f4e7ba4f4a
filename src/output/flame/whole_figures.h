// Totals and calls that a page cannot get from its stacks: because those are pruned, or because the
// file is a call graph, whose stacks are estimates. A sample counts once for a function or call.
#pragma once

#include "output/flame/path_tree.h"

struct whole_call {
    uint32_t caller, callee; // the caller is 0 for the outermost frames of stacks
    double weight;
};

// Zeros if the stacks will do.
struct whole_figures {
    double *totals;                  // by the flame's function
    VECTOR(struct whole_call) calls; // a pair may come once for each run
};

// Of one column. The tree is not pruned yet.
struct whole_figures whole_figures_find(const struct flame *flame, const struct path_tree *tree,
                                        size_t column, bool will_be_pruned);
void whole_figures_free(struct whole_figures *figures);
