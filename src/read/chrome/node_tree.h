// The call tree of a V8 profile. Nodes name each other by arbitrary ids, in any order, so links
// are only collected until the tree is whole, and are then resolved into the profile's stacks.
#pragma once

#include "read/json_values.h"

// Nodes are numbered from 1 in the order that they were added.
typedef uint32_t node_number;

#define NO_NODE_ID INT64_MIN

struct tree_node {
    int64_t id;
    union {
        uint32_t function; // of the parser
        frame_id frame;    // once call_frames_assign has run
    };
    union {
        node_number parent; // 0 for a root
        stack_id stack;     // once the tree is resolved
    };
};

struct node_link {
    int64_t other; // an id
    node_number node;
    bool other_is_parent;
};

// A node's `hitCount` or `selfSize`, or the ticks of one of its lines.
struct node_amount {
    node_number node;
    union {
        uint32_t line;
        frame_id frame; // at that line, once call_frames_assign has run
    };
    double amount;
};

// A zeroed tree is empty.
struct node_tree {
    VECTOR(struct tree_node) nodes;
    VECTOR(struct node_link) links;
    VECTOR(struct node_amount) own_amounts; // only those that are not 0
    VECTOR(struct node_amount) line_ticks;  // only where lines are needed; a node's are adjacent

    // Finds a node by its id: a table where ids are small, and otherwise the map.
    u32_vector dense_numbers;
    struct id_map sparse_numbers;
};

static inline node_number node_tree_add(struct node_tree *tree, struct tree_node node) {
    if (UNLIKELY(tree->nodes.len == UINT32_MAX))
        memory_exhausted();
    VECTOR_PUSH(&tree->nodes, node);
    return (node_number)tree->nodes.len;
}

// Moves the nodes of `more` to the end of `tree`. Neither may be resolved.
void node_tree_append(struct node_tree *tree, struct node_tree *more);
void node_tree_free(struct node_tree *tree);

// Gives every node its stack; that of V8's `(root)` is empty. Refuses repeated ids, cycles and
// links to nowhere, except that a `trimmed` tree may lack nodes, with a warning.
bool node_tree_resolve(struct node_tree *tree, struct input *in, struct builder *builder,
                       bool trimmed);

static inline struct tree_node *node_tree_at(const struct node_tree *tree, node_number number) {
    return &tree->nodes.items[number - 1];
}

// Of a resolved tree. 0 if no node has that id.
static inline node_number node_tree_find(const struct node_tree *tree, int64_t id) {
    if ((uint64_t)id < tree->dense_numbers.len)
        return tree->dense_numbers.items[id];
    return id_map_get(&tree->sparse_numbers, (uint64_t)id);
}
