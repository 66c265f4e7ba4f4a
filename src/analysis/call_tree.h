// The call tree by function, top-down or inverted, made from real paths. Nodes get their children
// only when asked, so the cost follows what is shown and not the size of the profile.
#pragma once

#include "select/subset.h"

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

    size_t first_cursor, cursor_count; // private
};

struct call_tree {
    VECTOR(struct call_node) nodes;
    const struct subset *subset;
    bool inverted;

    // The rest is private.
    VECTOR(struct call_cursor) cursors, stepped;
    double *own_weights; // by stack id; NULL where subtraction gives them
    double *magnitudes;  // of subtrees, by stack id; NULL unless weights of both signs meet in them
    uint32_t *child_of_function; // zero between expansions
};

struct call_tree *call_tree_new(const struct subset *subset, bool inverted);
void call_tree_drop(struct call_tree **tree); // *tree may be NULL

// Gives a node its children, if it does not have them yet. The nodes may move.
void call_tree_expand(struct call_tree *tree, uint32_t node);
