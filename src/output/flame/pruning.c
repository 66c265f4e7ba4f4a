#include "output/flame/pruning.h"

// The least width that at most `count` frames exceed. Positive doubles are ordered as their bits
// are, so it is found 16 bits at a time, which is about ten times faster than sorting.
static double find_limit(const double *widths, size_t node_count, size_t count) {
    enum { DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS };
    uint64_t found = 0;
    for (int shift = 64 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        OWNED uint32_t *counts = NEW_ZEROED(uint32_t, DIGITS);
        for (size_t i = 1; i < node_count; i++) {
            uint64_t bits;
            memcpy(&bits, &widths[i], sizeof bits);
            if ((bits ^ found) >> shift < DIGITS)
                counts[bits >> shift & (DIGITS - 1)]++;
        }
        uint64_t digit = DIGITS - 1;
        while (counts[digit] <= count)
            count -= counts[digit--];
        found |= digit << shift;
    }
    double limit;
    memcpy(&limit, &found, sizeof limit);
    return limit;
}

struct pruner {
    struct pruning pruning;
    const path_nodes *nodes;
    path_nodes kept;
    const double *widths; // by node, as is `has_rows`
    const bool *has_rows;
    uint32_t *moved; // by node that has rows: its place among the kept
};

static int compare_by_function(const void *a, const void *b, const void *nodes) {
    const struct path_node *all = nodes;
    return COMPARE(all[*(const uint32_t *)a].function, all[*(const uint32_t *)b].function);
}

// `ends` are the pruned nodes that have rows.
static void add_ends(struct pruner *pruner, u32_vector *ends, uint32_t depth) {
    const struct path_node *nodes = pruner->nodes->items;
    VECTOR_SORT(ends, compare_by_function, nodes);
    VECTOR_EACH (end, ends) {
        if (end == ends->items || nodes[*end].function != nodes[end[-1]].function)
            VECTOR_PUSH(&pruner->kept,
                        (struct path_node){nodes[*end].function, depth, .flags = ~0U});
        VECTOR_LAST(&pruner->kept).flags &= nodes[*end].flags;
        pruner->moved[*end] = (uint32_t)pruner->kept.len - 1;
    }
}

// Siblings come widest first, so all from `first` to the end of its parent is pruned. Returns that.
static size_t prune_siblings(struct pruner *pruner, size_t first) {
    const struct path_node *nodes = pruner->nodes->items;
    struct pruning *pruning = &pruner->pruning;
    uint32_t depth = nodes[first].depth;
    SCOPED(vector_free) u32_vector ends = {0};
    size_t at = first;
    for (; at < pruner->nodes->len && nodes[at].depth >= depth; at++) {
        if (pruner->has_rows[at])
            VECTOR_PUSH(&ends, (uint32_t)at);
        pruning->width += nodes[at].depth == depth ? pruner->widths[at] : 0;
    }
    pruning->frames += at - first;
    VECTOR_PUSH(&pruner->kept, (struct path_node){pruning->placeholder, .depth = depth});
    add_ends(pruner, &ends, depth + 1);
    return at;
}

struct pruning pruning_apply(struct path_tree *tree, const struct flame *flame, size_t max_frames) {
    if (!pruning_is_needed(tree, max_frames))
        return (struct pruning){0};
    OWNED double *widths = path_tree_find_widths(tree, flame);
    OWNED bool *has_rows = path_tree_find_ends(tree, flame);
    OWNED uint32_t *moved = NEW_ZEROED(uint32_t, tree->nodes.len);
    struct pruner pruner = {
        {(uint32_t)flame->functions.len, .limit = find_limit(widths, tree->nodes.len, max_frames)},
        &tree->nodes,
        .widths = widths,
        .has_rows = has_rows,
        .moved = moved};
    for (size_t i = 0; i < tree->nodes.len;) {
        if (i && widths[i] <= pruner.pruning.limit) {
            i = prune_siblings(&pruner, i);
            continue;
        }
        moved[i] = (uint32_t)pruner.kept.len;
        VECTOR_PUSH(&pruner.kept, tree->nodes.items[i++]);
    }
    for (size_t run = 0; run < flame->runs.len; run++) {
        uint32_t *nodes = tree->node_of_row.items[run];
        for (size_t row = 0; row < flame->runs.items[run].subset->row_count; row++)
            nodes[row] = moved[nodes[row]];
    }
    vector_free(&tree->nodes);
    tree->nodes = pruner.kept;
    return pruner.pruning;
}
