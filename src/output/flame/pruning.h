// Keeps the page of a huge profile small. The lightest branches under each frame become one
// placeholder, which still leads to the functions they end in, so no self weight moves.
#pragma once

#include "output/flame/path_tree.h"

// Zeros if nothing was pruned.
struct pruning {
    uint32_t placeholder; // the function after the flame's last
    double limit;         // branches of this width or less were pruned
    double width;         // of all those together
    size_t frames;        // in them
};

// `max_frames` of 0 is any number.
static inline bool pruning_is_needed(const struct path_tree *tree, size_t max_frames) {
    return max_frames && tree->nodes.len - 1 > max_frames;
}

// Keeps at most `max_frames` as they are.
struct pruning pruning_apply(struct path_tree *tree, const struct flame *flame, size_t max_frames);
