// The stacks that a page holds: a tree by function, with the weight of each thread or side.
#pragma once

#include "base/buffer.h"
#include "output/flame/frames.h"

// In depth-first order, so a node's descendants are the deeper ones that follow it.
struct path_node {
    uint32_t function, depth;
    uint32_t first_row; // its rows end where those of the next node start
    uint32_t flags;
    double width;
};

struct path_tree {
    VECTOR(struct path_node) nodes;
    flame_rows rows;
};

struct path_tree path_tree_make(const struct flame *flame);
void path_tree_free(struct path_tree *tree);

// Appends a node, and adds up those of `rows` that have the same series and sign.
void path_tree_add(struct path_tree *tree, struct path_node node, const struct flame_row *rows,
                   size_t count);

static inline size_t path_tree_row_end(const struct path_tree *tree, size_t node) {
    return node + 1 < tree->nodes.len ? tree->nodes.items[node + 1].first_row : tree->rows.len;
}

// For data.js. Three runs of varints, since like values pack better together:
//   for each node: how many levels it is above the previous node's children << 3, plus 4 if it has
//                  rows, 2 if it is of the kernel and 1 if it is inlined
//   for each node: its function
//   for each row:  its series << 1, plus 1 if its node has another row; then its weight if that is
//                  a positive whole number, else 0 and a little-endian double
void path_tree_encode(const struct path_tree *tree, struct buffer *out);
