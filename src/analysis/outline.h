// The call tree as lines to show: light branches are summed, and long chains folded.
#pragma once

#include "analysis/call_tree.h"

enum outline_kind {
    OUTLINE_NODE,
    OUTLINE_FOLDED, // stands for `count` frames in the middle of a chain
    OUTLINE_PRUNED, // the sum of `count` branches that are too light, or too deep, to show
};

struct outline_line {
    enum outline_kind kind;
    function_id function;
    unsigned flags;
    uint32_t count;
    uint32_t parent; // the line above it in the tree, counted from 1; 0 at the top
    uint32_t depth;  // of its (first) frame, from 1
    // For drawing. A chain of only children stays on one level: all but its first line `continue`.
    uint32_t level;
    bool continues, is_last;
    double total, self;
};

struct outline_options {
    bool inverted;
    size_t max_depth;    // 0 is any
    size_t max_children; // 0 is any
    double min_percent;
    // Shortens chains, and sums all that was pruned along a chain in one line at its end. Without
    // it every line's total is its self weight plus the totals of the lines under it.
    bool fold;
};

typedef VECTOR(struct outline_line) outline;

// In depth-first order. The caller frees it.
outline outline_make(const struct subset *subset, struct outline_options options);

// The functions met by always taking the heaviest callee, as long as it has at least `min_percent`.
// A function and its direct calls to itself are one step, and a path that would come back to a
// function is that of the stacks with their recursion folded. The lines' flags mean nothing.
outline outline_hot_path(const struct subset *subset, double min_percent);
