// Call stacks as a prefix tree. A parent's id is below its children's, so one pass in id order
// visits callers first and nothing needs recursion. Equal stacks have equal ids, unless they were
// appended.
#pragma once

#include "base/hash.h"
#include "base/vector.h"

ID_TYPE(frame_id); // 0 is no frame
ID_TYPE(stack_id); // 0 is the empty stack

struct stack_node {
    stack_id parent;
    frame_id frame; // the innermost
};

struct stack_tree {
    VECTOR(struct stack_node) nodes;
    // Only of nodes that do not directly follow their parent: a new call path is mostly a chain of
    // only children, and those are found without hashing.
    struct hash_index index;
    bool is_sealed;
};

void stack_tree_init(struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);
// Frees the index. Extending the tree after that first builds it again.
void stack_tree_seal(struct stack_tree *tree);
// Numbers the stacks depth first, with children in their present order, and seals the tree. Returns
// the new ids by the old ones, which the caller frees.
stack_id *stack_tree_renumber(struct stack_tree *tree);
// By memory_is_huge, for a table with an id for each.
bool stacks_are_huge(size_t count);

// By stack id. The caller frees it.
uint32_t *stacks_count_descendants(const struct stack_node *nodes, size_t count);
// The number of frames in the deepest stack.
size_t stack_tree_depth(const struct stack_tree *tree);

stack_id stack_tree_find_or_add(struct stack_tree *tree, stack_id parent, frame_id frame);

// Adds a node without looking for an equal one, and without letting later searches find it.
static inline stack_id stack_tree_append(struct stack_tree *tree, stack_id parent, frame_id frame) {
    if (UNLIKELY(tree->nodes.len == UINT32_MAX))
        memory_exhausted();
    VECTOR_PUSH(&tree->nodes, (struct stack_node){parent, frame});
    return (stack_id)tree->nodes.len - 1;
}

// The same for several, which the caller then fills in. Returns the first one's id.
stack_id stack_tree_make_room(struct stack_tree *tree, size_t count);

// The stack that is `parent` with `frame` called on top of it.
static inline stack_id stack_tree_child(struct stack_tree *tree, stack_id parent, frame_id frame) {
    stack_id next = parent + 1;
    if (next < tree->nodes.len && tree->nodes.items[next].parent == parent &&
        tree->nodes.items[next].frame == frame)
        return next;
    return stack_tree_find_or_add(tree, parent, frame);
}

// Hides the memory delay of a stack_tree_child that is soon to come.
static inline void stack_tree_prefetch(const struct stack_tree *tree, stack_id parent,
                                       frame_id frame) {
    cache_prefetch(&tree->nodes.items[parent + 1]);
    hash_index_prefetch(&tree->index, hash_pair(parent, frame));
}

// The same for the node that it will compare, once the first delay is over.
static inline void stack_tree_prefetch_found(const struct stack_tree *tree, stack_id parent,
                                             frame_id frame) {
    cache_prefetch(&tree->nodes.items[hash_index_guess(&tree->index, hash_pair(parent, frame))]);
}
