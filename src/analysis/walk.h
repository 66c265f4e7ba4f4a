// One step through the call tree by function, top-down or inverted. The tree is never built: a
// branch holds the real stacks that pass through it, and splitting it sorts them by their next
// function. So the cost follows what is visited, and not the size of the profile.
#pragma once

#include "analysis/diff/statistics.h"
#include "analysis/shared_callers.h"

// A node of the tree.
struct branch {
    uint32_t function, depth; // both 0 for the root
    unsigned flags;           // the enum frame_flags that all of its calls share
    bool goes_on;             // some stack continues past it
    double total[SIDE_COUNT];
    double magnitude; // the sum of absolute weights
    double ending;    // the weight of the stacks that end here: inverted, that start here
    struct strands {
        size_t first, count;
    } strands;
};

// A subset to walk. Several runs are merged by the numbers of their functions.
struct walk_run {
    const struct subset *subset;
    const uint32_t *numbers; // by function id; NULL keeps the ids
    enum side side;
    double scale; // of its weights

    // By stack id. Top-down, the first two include the stack's descendants.
    const double *weights;
    const double *magnitudes; // NULL where they are the absolute values of `weights`
    const double *own;        // without descendants; if NULL, `ending` is not computed top-down
    bool derives_own; // in its place: the weights are plain, so taking the callees' off is exact

    // The rest is private.
    const struct stack_order *order;
    struct shared_callers shared;
};

// Set `inverted` and `runs` in a zeroed walk, then call walk_begin.
struct walk {
    bool inverted;
    VECTOR(struct walk_run) runs;

    VECTOR(struct branch) children; // of the last split; they may be reordered
    // Those of all branches. Shortening it to an earlier length discards the branches made since.
    VECTOR(struct strand) strands;

    // The rest is private.
    VECTOR(struct strand) stepped;
    u32_vector child_of_stepped;
    uint32_t *child_of_function; // counted from 1; zero between splits
    size_t cheap_steps_left;
};

// Returns the root. Function numbers are below `function_count`.
struct branch walk_begin(struct walk *walk, size_t function_count);
void walk_free(struct walk *walk);

// Replaces `children` with those of a branch, which gives up its strands to them.
void walk_split(struct walk *walk, struct strands strands, uint32_t depth);

// One of the real stacks that pass through a branch, and how far along it the branch is.
struct strand {
    uint32_t run;
    uint32_t at;     // a position in the subset's order; inverted, a stack id
    uint32_t level;  // among the inlined calls of that stack's frame
    uint32_t bundle; // if not 0, it stands for all the stacks of this bundle
    double weight, magnitude;
};

// Top-down: the stack whose samples end in the strand's branch, or 0.
static inline stack_id walk_stack_ending(const struct walk *walk, const struct strand *strand) {
    const struct walk_run *run = &walk->runs.items[strand->run];
    struct ordered_node node = stack_order_at(run->order, strand->at);
    return strand->level + 1 == subset_depth(run->subset, node.frame) ? node.id : 0;
}
