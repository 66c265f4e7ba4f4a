// One call tree for all runs of a diff, with the summed weight of each side. It tells where in the
// program a change lies, and grows with the distinct stacks rather than with the runs.
#pragma once

#include "analysis/diff/run.h"

// A zeroed tree is empty.
struct joint_tree {
    struct stack_tree stacks;                 // a frame is a place in `entries`, from 1
    VECTOR(const struct run_entry *) entries; // one of those that are alike in all runs
    double_vector weights[SIDE_COUNT];        // by stack: what ends there
    struct id_map frame_of_identity;
};

// The run's entries must not move afterwards.
void joint_tree_add(struct joint_tree *tree, const struct diff_run *run,
                    const struct subset *subset, const struct frame_entries *frames);
void joint_tree_free(struct joint_tree *tree);

// A node in depth-first order. Its descendants are those between it and `end`.
struct joint_node {
    uint32_t row, end, depth;
    double self, total; // how the figure changed
};

typedef VECTOR(struct joint_node) joint_nodes;

// Without the root. Needs every entry's row; `scales` turn each side's weight into its figure.
joint_nodes joint_tree_order(const struct joint_tree *tree, const double *scales);
