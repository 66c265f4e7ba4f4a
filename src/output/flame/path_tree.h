// The stacks that a page holds: one tree by function, for all of its weights or runs.
#pragma once

#include "output/flame/flame.h"

// In depth-first order and widest first, so a node's descendants are the deeper ones that follow.
struct path_node {
    uint32_t function, depth;
    uint32_t flags;
};

typedef VECTOR(struct path_node) path_nodes;

struct path_tree {
    path_nodes nodes;
    // By run, and then by its row: the node in which it ends, or the root if it weighs nothing.
    VECTOR(uint32_t *) node_of_row;
};

struct path_tree path_tree_make(const struct flame *flame);
// By node: whether a row ends in it. The caller frees it.
bool *path_tree_find_ends(const struct path_tree *tree, const struct flame *flame);
// By node, with its descendants. Of several weights, the mean of its shares, in the unit of the
// first. The caller frees it.
double *path_tree_find_widths(const struct path_tree *tree, const struct flame *flame);
void path_tree_free(struct path_tree *tree);
