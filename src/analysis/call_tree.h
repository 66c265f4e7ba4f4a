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
    double *own_weights; // by stack id; NULL where the walk derives them
    double *magnitudes;  // of subtrees, by stack id; NULL unless weights have both signs
};

struct call_tree *call_tree_new(const struct subset *subset, bool inverted);
void call_tree_drop(struct call_tree **tree); // *tree may be NULL

// Gives a node its children, if it does not have them yet. The nodes may move.
void call_tree_expand(struct call_tree *tree, uint32_t node);

// These expand the nodes on their way.

// The child for that function, or the node itself if it has none.
uint32_t call_tree_child(struct call_tree *tree, uint32_t node, function_id function);
// Follows the heaviest children for as long as they outweigh their parent's self weight.
uint32_t call_tree_hot_end(struct call_tree *tree, uint32_t node);
// In a top-down tree, makes the nodes of the `limit` heaviest stacks that end in a wanted function.
// `wanted` is by function id.
void call_tree_reveal(struct call_tree *tree, const bool *wanted, size_t limit);
