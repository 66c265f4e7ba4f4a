#include "model/stack_tree.h"

void stack_tree_init(struct stack_tree *tree) {
    *tree = (struct stack_tree){0};
    VECTOR_EXTEND(&tree->nodes, 1);
}

void stack_tree_free(struct stack_tree *tree) {
    vector_free(&tree->nodes);
    hash_index_free(&tree->index);
}

void stack_tree_seal(struct stack_tree *tree) {
    hash_index_free(&tree->index);
}

size_t stack_tree_depth(const struct stack_tree *tree) {
    OWNED uint32_t *depths = NEW_ZEROED(uint32_t, tree->nodes.len);
    size_t deepest = 0;
    for (size_t id = 1; id < tree->nodes.len; id++) {
        depths[id] = depths[tree->nodes.items[id].parent] + 1;
        deepest = MAX(deepest, depths[id]);
    }
    return deepest;
}

stack_id stack_tree_make_room(struct stack_tree *tree, size_t count) {
    if (count > UINT32_MAX - tree->nodes.len)
        memory_exhausted();
    VECTOR_RESERVE(&tree->nodes, tree->nodes.len + count);
    tree->nodes.len += count;
    return (stack_id)(tree->nodes.len - count);
}

stack_id stack_tree_find_or_add(struct stack_tree *tree, stack_id parent, frame_id frame) {
    stack_id added = (stack_id)tree->nodes.len;
    if (parent + 1 != added) {
        struct hash_probe probe = hash_index_probe(&tree->index, hash_pair(parent, frame));
        for (stack_id id; (id = hash_probe_next(&probe));)
            if (tree->nodes.items[id].parent == parent && tree->nodes.items[id].frame == frame)
                return id;
        hash_probe_insert(&probe, added);
    }
    return stack_tree_append(tree, parent, frame);
}
