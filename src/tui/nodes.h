// Finding the way in a call tree, for the screens that draw one.
#pragma once

#include "tui/state.h"

// Fills the bookmark's path.
void nodes_locate(const struct figures *figures, const struct call_tree *tree, uint32_t node,
                  struct bookmark *bookmark);
// The node that comes nearest to the path. Functions that are no longer on the way are passed over.
uint32_t nodes_follow(const struct figures *figures, struct call_tree *tree,
                      const u64_vector *path);
// The node itself if it is no deeper than that.
uint32_t nodes_ancestor(const struct call_tree *tree, uint32_t node, size_t depth);
// The heaviest child, or 0.
uint32_t nodes_first_child(struct call_tree *tree, uint32_t node);
// Follows the heaviest children for as long as they outweigh their parent's own weight.
uint32_t nodes_hot_end(struct call_tree *tree, uint32_t node);

// The match that is `step` on in a top-down tree, or 0. Looks at the nodes made so far, after
// making those of the heaviest stacks that end in a match.
uint32_t nodes_find(struct explorer *explorer, struct call_tree *tree, uint32_t from, int step);
