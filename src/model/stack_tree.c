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
    tree->is_sealed = true;
}

static uint64_t hash_of(struct stack_node node) {
    return hash_pair(node.parent, node.frame);
}

static void unseal(struct stack_tree *tree) {
    enum { LOOK_AHEAD = 32 };
    const struct stack_node *nodes = tree->nodes.items;
    size_t count = tree->nodes.len, indexed = 0;
    for (size_t id = 1; id < count; id++)
        indexed += nodes[id].parent + 1 != id;
    hash_index_reserve(&tree->index, indexed);
    for (size_t id = 1; id < count; id++) {
        size_t ahead = MIN(id + LOOK_AHEAD, count - 1);
        if (nodes[ahead].parent + 1 != ahead)
            hash_index_prefetch(&tree->index, hash_of(nodes[ahead]));
        if (nodes[id].parent + 1 == id)
            continue;
        struct hash_probe probe = hash_index_probe(&tree->index, hash_of(nodes[id]));
        while (hash_probe_next(&probe)) {
        }
        hash_probe_insert(&probe, (stack_id)id);
    }
    tree->is_sealed = false;
}

bool stacks_are_huge(size_t count) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return count > 12; // so that short inputs go both ways
#else
    return memory_is_huge(count * sizeof(stack_id));
#endif
}

uint32_t *stacks_count_descendants(const struct stack_node *nodes, size_t count) {
    uint32_t *descendants = NEW_ZEROED(uint32_t, count);
    for (size_t id = count - 1; id > 0; id--)
        descendants[nodes[id].parent] += descendants[id] + 1;
    return descendants;
}

stack_id *stack_tree_renumber(struct stack_tree *tree) {
    stack_tree_seal(tree);
    struct stack_node *nodes = tree->nodes.items;
    size_t count = tree->nodes.len;
    // A slot holds the number of descendants until its node is placed, and then its next child's
    // id.
    OWNED uint32_t *slots = stacks_count_descendants(nodes, count);
    stack_id *new_ids = NEW_ZEROED(stack_id, count);
    slots[0] = 1;
    for (size_t id = 1; id < count; id++) {
        stack_id parent = nodes[id].parent;
        new_ids[id] = slots[parent];
        slots[parent] += slots[id] + 1;
        slots[id] = new_ids[id] + 1;
        nodes[id].parent = new_ids[parent];
    }
    // One member at a time, so that there is never a second copy of the nodes.
    for (size_t id = 1; id < count; id++)
        slots[new_ids[id]] = nodes[id].parent;
    for (size_t id = 1; id < count; id++)
        nodes[id].parent = slots[id];
    for (size_t id = 1; id < count; id++)
        slots[new_ids[id]] = nodes[id].frame;
    for (size_t id = 1; id < count; id++)
        nodes[id].frame = slots[id];
    return new_ids;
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
        if (UNLIKELY(tree->is_sealed))
            unseal(tree);
        struct hash_probe probe = hash_index_probe(&tree->index, hash_pair(parent, frame));
        for (stack_id id; (id = hash_probe_next(&probe));)
            if (tree->nodes.items[id].parent == parent && tree->nodes.items[id].frame == frame)
                return id;
        hash_probe_insert(&probe, added);
    }
    return stack_tree_append(tree, parent, frame);
}
