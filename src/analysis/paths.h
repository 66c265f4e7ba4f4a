// Whole call paths by function: stacks that differ only in addresses or lines are one path.
#pragma once

#include "select/subset.h"

struct path {
    stack_id stack; // one of the stacks that spell it; see subset_stack_functions
    double weight;
};

struct paths {
    VECTOR(struct path) hottest; // heaviest first, then by name
    size_t count;                // of all paths that have weight
};

// Keeps the first `limit`, or all if that is 0.
struct paths paths_compute(const struct subset *subset, size_t limit);
void paths_free(struct paths *paths);
