// Groups stacks by the frames that they share, read from the innermost outwards, so that an
// inverted walk can take one step for a whole group. The groups form a compressed trie.
#pragma once

#include "select/subset.h"

struct weighed_stack {
    stack_id stack;
    double weight, magnitude;
};

// Stacks that have a stretch of frames in common, after those of the parent bundle.
struct bundle {
    stack_id first, last; // the stretch in one of the stacks, from its inner end to its outer
    uint32_t first_child, next_sibling; // 0 is none
    double weight, magnitude;
    double ending; // the weight of the stacks that have no frame beyond the stretch
};

// Start zeroed, and use with one subset.
struct shared_callers {
    VECTOR(struct weighed_stack) loose; // yet to be bundled
    VECTOR(struct bundle) bundles;      // counted from 1

    VECTOR(struct leap *) leaps; // private: tables by stack id, for ever longer leaps
};

// Empties `loose`. Returns a bundle with no frames of its own, whose children hold those stacks.
uint32_t shared_callers_bundle(struct shared_callers *shared, const struct subset *subset);
void shared_callers_free(struct shared_callers *shared);
