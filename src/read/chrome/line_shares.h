// V8 counts a node's ticks by source line, but does not say which sample was where. This spreads
// a node's samples over its lines in proportion to the ticks, and keeps every sum exact.
#pragma once

#include "read/chrome/node_tree.h"

struct node_lines {
    size_t first, count; // in the tree's `line_ticks`, whose amounts become running sums
    struct sample sum;
};

// Start as {.tree = tree, .builder = builder}, with the tree resolved.
struct line_shares {
    struct node_tree *tree;
    struct builder *builder;

    // The rest is private.
    VECTOR(struct node_lines) nodes;
    struct id_map place_of_node;
};

void line_shares_begin(struct line_shares *shares);
// Takes the place of builder_add for a sample of this node, which may be 0.
void line_shares_add(struct line_shares *shares, node_number node, struct sample *sample);
// Adds what was held back. The samples of another weight may follow.
void line_shares_flush(struct line_shares *shares);
void line_shares_free(struct line_shares *shares);
