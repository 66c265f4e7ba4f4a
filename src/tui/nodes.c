#include "tui/nodes.h"

#include "tui/search.h"

enum { STACKS_REVEALED = 32 };

void nodes_locate(const struct call_tree *tree, uint32_t node, struct bookmark *bookmark) {
    const struct call_node *nodes = tree->nodes.items;
    VECTOR_EXTEND(&bookmark->path, nodes[node].depth);
    for (; node; node = nodes[node].parent)
        bookmark->path.items[nodes[node].depth - 1] = nodes[node].function;
}

uint32_t nodes_follow(struct call_tree *tree, const u64_vector *path) {
    uint32_t node = 0;
    VECTOR_EACH (function, path) {
        node = call_tree_child(tree, node, (function_id)*function);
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

// The next in depth-first order, or the root after the last.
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
    call_tree_reveal(tree, matches, STACKS_REVEALED);
    const struct call_node *nodes = tree->nodes.items;
    uint32_t found = matches[nodes[from].function] ? from : 0;
    for (uint32_t node = next_node(nodes, from); node != from; node = next_node(nodes, node)) {
        if (matches[nodes[node].function] && step >= 0)
            return node;
        found = matches[nodes[node].function] ? node : found;
    }
    return found;
}
