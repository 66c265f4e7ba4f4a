#include "read/chrome/node_tree.h"

void node_tree_append(struct node_tree *tree, struct node_tree *more) {
    node_number shift = (node_number)tree->nodes.len;
    VECTOR_EACH (node, &more->nodes) {
        node->parent += node->parent ? shift : 0;
        node_tree_add(tree, *node);
    }
    VECTOR_EACH (link, &more->links) {
        link->node += shift;
        VECTOR_PUSH(&tree->links, *link);
    }
    VECTOR_EACH (own, &more->own_amounts) {
        own->node += shift;
        VECTOR_PUSH(&tree->own_amounts, *own);
    }
    VECTOR_EACH (ticks, &more->line_ticks) {
        ticks->node += shift;
        VECTOR_PUSH(&tree->line_ticks, *ticks);
    }
    node_tree_free(more);
}

void node_tree_free(struct node_tree *tree) {
    vector_free(&tree->nodes);
    vector_free(&tree->links);
    vector_free(&tree->own_amounts);
    vector_free(&tree->line_ticks);
    vector_free(&tree->dense_numbers);
    id_map_free(&tree->sparse_numbers);
}

// Ids mostly count up from 1, with few gaps.
static bool index_ids(struct node_tree *tree, struct input *in) {
    VECTOR_EXTEND(&tree->dense_numbers, tree->nodes.len + tree->nodes.len / 4 + 1);
    for (size_t i = 0; i < tree->nodes.len; i++) {
        int64_t id = tree->nodes.items[i].id;
        if (id == NO_NODE_ID)
            continue;
        uint32_t *number = (uint64_t)id < tree->dense_numbers.len
                               ? &tree->dense_numbers.items[id]
                               : id_map_at(&tree->sparse_numbers, (uint64_t)id);
        if (*number)
            return input_fail(in, "two nodes have the id %" PRId64, id);
        *number = (node_number)i + 1;
    }
    return true;
}

static bool follow_links(struct node_tree *tree, struct input *in, struct builder *builder,
                         bool trimmed) {
    size_t missing = 0;
    VECTOR_EACH (link, &tree->links) {
        node_number other = node_tree_find(tree, link->other);
        if (!other && trimmed) {
            missing++;
            continue;
        }
        if (!other)
            return input_fail(in, "node %" PRId64 " has the %s %" PRId64 ", which does not exist",
                              node_tree_at(tree, link->node)->id,
                              link->other_is_parent ? "parent" : "child", link->other);
        struct tree_node *child = node_tree_at(tree, link->other_is_parent ? link->node : other);
        node_number parent = link->other_is_parent ? other : link->node;
        if (child->parent && child->parent != parent)
            return input_fail(in, "node %" PRId64 " has two parents, so the nodes are not a tree",
                              child->id);
        child->parent = parent;
    }
    vector_free(&tree->links);
    if (missing)
        builder_warn(builder, "missing-nodes",
                     "nodes that others link to but that are not listed: %zu; any stacks "
                     "through them lack their callers",
                     missing);
    return true;
}

static stack_id stack_of(const struct node_tree *tree, const struct tree_node *node,
                         struct builder *builder) {
    if (node->parent)
        return builder_stack(builder, node_tree_at(tree, node->parent)->stack, node->frame);
    const struct profile *profile = builder->profile;
    function_id function = profile->frames.items[node->frame].site.function;
    bool is_anchor = strcmp(profile_function_name(profile, function), "(root)") == 0;
    return is_anchor ? 0 : builder_stack(builder, 0, node->frame);
}

static bool make_stacks(struct node_tree *tree, struct input *in, struct builder *builder) {
    enum { UNSEEN, ON_PATH, DONE };
    OWNED uint8_t *state = NEW_ZEROED(uint8_t, tree->nodes.len + 1);
    SCOPED(vector_free) u32_vector path = {0};
    state[0] = DONE;
    for (size_t first = 1; first <= tree->nodes.len; first++) {
        node_number at = (node_number)first;
        for (; state[at] == UNSEEN; at = node_tree_at(tree, at)->parent) {
            state[at] = ON_PATH;
            VECTOR_PUSH(&path, at);
        }
        if (state[at] == ON_PATH)
            return input_fail(in, "node %" PRId64 " is its own ancestor: the nodes form a cycle",
                              node_tree_at(tree, at)->id);
        for (; path.len; path.len--) {
            struct tree_node *node = node_tree_at(tree, VECTOR_LAST(&path));
            node->stack = stack_of(tree, node, builder);
            state[VECTOR_LAST(&path)] = DONE;
        }
    }
    return true;
}

bool node_tree_resolve(struct node_tree *tree, struct input *in, struct builder *builder,
                       bool trimmed) {
    return index_ids(tree, in) && follow_links(tree, in, builder, trimmed) &&
           make_stacks(tree, in, builder);
}
