#include "output/flame/pruning.h"

// The least width that at most `count` frames exceed. Positive doubles are ordered as their bits
// are, so it is found 16 bits at a time, which is about ten times faster than sorting.
static double find_limit(const struct path_tree *tree, size_t count) {
    enum { DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS };
    uint64_t found = 0;
    for (int shift = 64 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        OWNED uint32_t *counts = NEW_ZEROED(uint32_t, DIGITS);
        for (size_t i = 1; i < tree->nodes.len; i++) {
            uint64_t bits;
            memcpy(&bits, &tree->nodes.items[i].width, sizeof bits);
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

// A frame on the path to the one being read.
struct open_frame {
    uint32_t function, call;
    double weights[SIDE_COUNT];
};

// Sums the weight of each function and each call while the tree is read in order.
struct figure_walk {
    struct pruning *pruning;
    VECTOR(struct open_frame) path;
    struct id_map call_of_pair; // counted from 1
    // How often each is on the path. In recursion only the outermost frame adds its weight.
    u32_vector open_functions, open_calls;
};

static void figure_walk_free(struct figure_walk *walk) {
    vector_free(&walk->path);
    id_map_free(&walk->call_of_pair);
    vector_free(&walk->open_functions);
    vector_free(&walk->open_calls);
}

static void open_frame(struct figure_walk *walk, uint32_t function) {
    uint32_t caller = VECTOR_LAST(&walk->path).function;
    uint32_t *call = id_map_at(&walk->call_of_pair, id_pair(caller, function));
    if (!*call) {
        VECTOR_PUSH(&walk->pruning->calls, (struct pruned_call){caller, .callee = function});
        VECTOR_PUSH(&walk->open_calls, 0);
        *call = (uint32_t)walk->open_calls.len;
    }
    walk->open_functions.items[function]++;
    walk->open_calls.items[*call - 1]++;
    VECTOR_PUSH(&walk->path, (struct open_frame){function, .call = *call - 1});
}

static void close_frames(struct figure_walk *walk, size_t depth) {
    while (walk->path.len > depth) {
        struct open_frame frame = walk->path.items[--walk->path.len];
        if (--walk->open_functions.items[frame.function] == 0)
            walk->pruning->totals[frame.function] += frame.weights[SIDE_AFTER];
        bool outermost = --walk->open_calls.items[frame.call] == 0;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            VECTOR_LAST(&walk->path).weights[side] += frame.weights[side];
            if (outermost)
                walk->pruning->calls.items[frame.call].weights[side] += frame.weights[side];
        }
    }
}

static void keep_figures(struct pruning *pruning, const struct path_tree *tree, bool by_side) {
    SCOPED(figure_walk_free) struct figure_walk walk = {.pruning = pruning};
    pruning->totals = NEW_ZEROED(double, pruning->placeholder + 1);
    VECTOR_EXTEND(&walk.open_functions, pruning->placeholder);
    VECTOR_EXTEND(&walk.path, 1);
    for (size_t i = 1; i < tree->nodes.len; i++) {
        const struct path_node *node = &tree->nodes.items[i];
        close_frames(&walk, node->depth);
        open_frame(&walk, node->function);
        for (size_t at = node->first_row; at < path_tree_row_end(tree, i); at++) {
            struct flame_row row = tree->rows.items[at];
            VECTOR_LAST(&walk.path).weights[by_side ? row.series : SIDE_AFTER] += row.weight;
        }
    }
    close_frames(&walk, 1);
}

static int compare_by_function(const void *a, const void *b, const void *nodes) {
    const struct path_node *all = nodes;
    return COMPARE(all[*(const uint32_t *)a].function, all[*(const uint32_t *)b].function);
}

// `ends` are the pruned nodes that have rows.
static void add_ends(struct path_tree *kept, const struct path_tree *tree, u32_vector *ends,
                     uint32_t depth) {
    const struct path_node *nodes = tree->nodes.items;
    SCOPED(vector_free) flame_rows rows = {0};
    VECTOR_SORT(ends, compare_by_function, nodes);
    for (size_t i = 0; i < ends->len;) {
        struct path_node end = {nodes[ends->items[i]].function, depth, .flags = ~0U};
        rows.len = 0;
        for (; i < ends->len && nodes[ends->items[i]].function == end.function; i++) {
            uint32_t node = ends->items[i];
            end.flags &= nodes[node].flags;
            for (size_t at = nodes[node].first_row; at < path_tree_row_end(tree, node); at++)
                VECTOR_PUSH(&rows, tree->rows.items[at]);
        }
        path_tree_add(kept, end, rows.items, rows.len);
    }
}

// Siblings come widest first, so all from `first` to the end of its parent is pruned. Returns that.
static size_t prune_siblings(struct pruning *pruning, struct path_tree *kept,
                             const struct path_tree *tree, size_t first) {
    const struct path_node *nodes = tree->nodes.items;
    uint32_t depth = nodes[first].depth;
    SCOPED(vector_free) u32_vector ends = {0};
    size_t at = first;
    for (; at < tree->nodes.len && nodes[at].depth >= depth; at++) {
        if (nodes[at].first_row < path_tree_row_end(tree, at))
            VECTOR_PUSH(&ends, (uint32_t)at);
        pruning->width += nodes[at].depth == depth ? nodes[at].width : 0;
    }
    pruning->frames += at - first;
    path_tree_add(kept, (struct path_node){pruning->placeholder, .depth = depth}, NULL, 0);
    add_ends(kept, tree, &ends, depth + 1);
    return at;
}

struct pruning pruning_apply(struct path_tree *tree, const struct flame *flame, size_t max_frames) {
    if (!max_frames || tree->nodes.len - 1 <= max_frames)
        return (struct pruning){0};
    struct pruning pruning = {(uint32_t)flame->functions.len,
                              .limit = find_limit(tree, max_frames)};
    keep_figures(&pruning, tree, flame->diff != NULL);
    struct path_tree kept = {0};
    for (size_t i = 0; i < tree->nodes.len;) {
        struct path_node node = tree->nodes.items[i];
        if (i && node.width <= pruning.limit) {
            i = prune_siblings(&pruning, &kept, tree, i);
            continue;
        }
        size_t count = path_tree_row_end(tree, i++) - node.first_row;
        path_tree_add(&kept, node, count ? &tree->rows.items[node.first_row] : NULL, count);
    }
    path_tree_free(tree);
    *tree = kept;
    return pruning;
}

void pruning_free(struct pruning *pruning) {
    memory_free(pruning->totals);
    vector_free(&pruning->calls);
}
