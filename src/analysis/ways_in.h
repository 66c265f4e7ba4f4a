// The weight that enters a group of a call graph's functions from the roots, without having been in
// the group before. That is an upper bound of its total.
#pragma once

#include "select/subset.h"

// Start as {.subset = ...}, with a subset that has `edge_weights`.
struct ways_in {
    const struct subset *subset;
    // The rest is private.
    struct way *of_function;
    uint32_t *next_edge; // of the same caller, from 1
    uint32_t searches;
    u32_vector roots, to_visit;
};

// `groups` is by function.
double ways_in_weigh(struct ways_in *ways, const uint32_t *groups, uint32_t group);
void ways_in_free(struct ways_in *ways);
