#include "tui/nodes.h"

#include "base/shortlist.h"
#include "tui/search.h"

#include <math.h>

enum { STACKS_REVEALED = 32 };

void nodes_locate(const struct figures *figures, const struct call_tree *tree, uint32_t node,
                  struct bookmark *bookmark) {
    const struct call_node *nodes = tree->nodes.items;
    VECTOR_EXTEND(&bookmark->path, nodes[node].depth);
    for (; node; node = nodes[node].parent)
        bookmark->path.items[nodes[node].depth - 1] = figures->keys[nodes[node].function];
}

// The node itself if it has no such child.
static uint32_t child_with_key(const struct figures *figures, struct call_tree *tree, uint32_t node,
                               uint64_t key) {
    call_tree_expand(tree, node);
    const struct call_node *nodes = tree->nodes.items;
    for (uint32_t i = 0; i < nodes[node].child_count; i++)
        if (figures->keys[nodes[nodes[node].first_child + i].function] == key)
            return nodes[node].first_child + i;
    return node;
}

uint32_t nodes_follow(const struct figures *figures, struct call_tree *tree,
                      const u64_vector *path) {
    uint32_t node = 0;
    VECTOR_EACH (key, path) {
        node = child_with_key(figures, tree, node, *key);
    }
    return node;
}

uint32_t nodes_ancestor(const struct call_tree *tree, uint32_t node, size_t depth) {
    while (tree->nodes.items[node].depth > depth)
        node = tree->nodes.items[node].parent;
    return node;
}

uint32_t nodes_first_child(struct call_tree *tree, uint32_t node) {
    call_tree_expand(tree, node);
    return tree->nodes.items[node].child_count ? tree->nodes.items[node].first_child : 0;
}

uint32_t nodes_hot_end(struct call_tree *tree, uint32_t node) {
    for (;;) {
        uint32_t child = nodes_first_child(tree, node);
        if (!child || fabs(tree->nodes.items[child].total) < fabs(tree->nodes.items[node].self))
            return node;
        node = child;
    }
}

static int compare_stacks(const void *a, const void *b, const void *context) {
    const double *weights = context;
    stack_id first = *(const stack_id *)a, second = *(const stack_id *)b;
    int order = COMPARE(fabs(weights[second]), fabs(weights[first]));
    return order ? order : COMPARE(first, second);
}

static u32_vector heaviest_matching_stacks(const struct subset *subset, const bool *matches) {
    OWNED bool *frames = NEW_ZEROED(bool, subset->frame_count);
    for (frame_id id = 1; id < subset->frame_count; id++)
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            frames[id] |= matches[subset_site(subset, id, level)->function];
    const double *weights = subset_subtree_weights(subset);
    struct shortlist list = {
        .limit = STACKS_REVEALED, .compare = compare_stacks, .context = weights};
    for (stack_id id = 1; id < subset->node_count; id++)
        if (frames[subset->nodes[id].frame] && weights[id] != 0)
            shortlist_offer(&list, id);
    return shortlist_finish(&list);
}

static void reveal_matches(const struct figures *figures, struct call_tree *tree,
                           const bool *matches) {
    SCOPED(vector_free) u32_vector stacks = heaviest_matching_stacks(tree->subset, matches);
    SCOPED(vector_free) u32_vector functions = {0};
    VECTOR_EACH (stack, &stacks) {
        subset_stack_functions(tree->subset, *stack, &functions);
        uint32_t node = 0;
        VECTOR_EACH (function, &functions) {
            node = child_with_key(figures, tree, node, figures->keys[*function]);
        }
    }
}

// In depth-first order. The root follows the last.
static uint32_t next_node(const struct call_node *nodes, uint32_t node) {
    if (nodes[node].child_count)
        return nodes[node].first_child;
    for (; node; node = nodes[node].parent) {
        const struct call_node *parent = &nodes[nodes[node].parent];
        if (node + 1 < parent->first_child + parent->child_count)
            return node + 1;
    }
    return 0;
}

uint32_t nodes_find(struct explorer *explorer, struct call_tree *tree, uint32_t from, int step) {
    const bool *matches = search_functions(explorer);
    if (!step && matches[tree->nodes.items[from].function])
        return from;
    reveal_matches(explorer->figures, tree, matches);
    const struct call_node *nodes = tree->nodes.items;
    uint32_t found = matches[nodes[from].function] ? from : 0;
    for (uint32_t node = next_node(nodes, from); node != from; node = next_node(nodes, node)) {
        if (matches[nodes[node].function] && step >= 0)
            return node;
        found = matches[nodes[node].function] ? node : found;
    }
    return found;
}
