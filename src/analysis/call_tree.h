// The call tree by function, top-down or inverted, kept for going back and forth in it. A node gets
// its children only when asked.
#pragma once

#include "analysis/walk.h"

struct call_node {
    function_id function; // 0 for the root, which is node 0
    uint32_t parent, depth;
    unsigned flags; // the enum frame_flags that all of its calls share
    double total;
    double magnitude; // the sum of absolute weights, which orders nodes whose callees cancel out
    double self;      // of the paths that end here: in an inverted tree, that start here
    // Consecutive nodes, heaviest first and then by name. Paths without weight are left out.
    uint32_t first_child, child_count;
    bool expanded;
    bool has_children; // known before it is expanded

    struct strands strands; // private
};

struct call_tree {
    VECTOR(struct call_node) nodes;
    const struct subset *subset;

    // The rest is private.
    struct walk walk;
    double *own_weights; // by stack id
    double *magnitudes;  // of subtrees, by stack id; NULL unless weights have both signs
};

struct call_tree *call_tree_new(const struct subset *subset, bool inverted);
void call_tree_drop(struct call_tree **tree); // *tree may be NULL

// Gives a node its children, if it does not have them yet. The nodes may move.
void call_tree_expand(struct call_tree *tree, uint32_t node);
