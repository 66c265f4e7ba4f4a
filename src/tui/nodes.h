// Finding the way in a call tree, for the screens that draw one.
#pragma once

#include "tui/state.h"

// Fills the bookmark's path.
void nodes_locate(const struct call_tree *tree, uint32_t node, struct bookmark *bookmark);
// The node that comes nearest to the path. Functions that are no longer on the way are passed over.
uint32_t nodes_follow(struct call_tree *tree, const u64_vector *path);
// The node's ancestor at that depth, or the node itself if it is no deeper.
uint32_t nodes_ancestor(const struct call_tree *tree, uint32_t node, size_t depth);
// The heaviest child, or 0.
uint32_t nodes_first_child(struct call_tree *tree, uint32_t node);

// The next match of the search in a top-down tree, or 0; `step` is as in screen_ops.find. It
// expands the heaviest paths to a match, and then looks only at nodes that exist.
uint32_t nodes_find(struct explorer *explorer, struct call_tree *tree, uint32_t from, int step);
