#include "analysis/call_tree.h"

#include "analysis/totals.h"
#include "base/shortlist.h"

#include <math.h>

static double *subtree_magnitudes(const struct subset *subset, const double *own_weights) {
    double *magnitudes = NEW_ARRAY(double, subset->node_count);
    for (size_t id = 0; id < subset->node_count; id++)
        magnitudes[id] = fabs(own_weights[id]);
    subset_roll_up(subset, magnitudes);
    return magnitudes;
}

struct call_tree *call_tree_new(const struct subset *subset, bool inverted) {
    struct call_tree *tree = NEW(struct call_tree);
    tree->subset = subset;
    tree->walk.inverted = inverted;
    if (inverted || !subset->is_plain)
        tree->own_weights = subset_own_weights(subset);
    if (!inverted && subset->magnitude != fabs(subset->total))
        tree->magnitudes = subtree_magnitudes(subset, tree->own_weights);
    const double *weights = inverted ? tree->own_weights : subset_subtree_weights(subset);
    VECTOR_PUSH(&tree->walk.runs,
                (struct walk_run){subset, .scale = 1, .weights = weights,
                                  .magnitudes = tree->magnitudes, .own = tree->own_weights,
                                  .derives_own = !tree->own_weights});
    struct branch root = walk_begin(&tree->walk, subset->profile->functions.len);
    VECTOR_PUSH(&tree->nodes, (struct call_node){.total = subset->total,
                                                 .magnitude = subset->magnitude,
                                                 .has_children = subset->magnitude > 0,
                                                 .strands = root.strands});
    return tree;
}

void call_tree_drop(struct call_tree **tree) {
    if (!*tree)
        return;
    vector_free(&(*tree)->nodes);
    walk_free(&(*tree)->walk);
    memory_free((*tree)->own_weights);
    memory_free((*tree)->magnitudes);
    memory_free(*tree);
    *tree = NULL;
}

static struct call_node node_of(const struct branch *branch, uint32_t parent) {
    return (struct call_node){.function = branch->function,
                              .parent = parent,
                              .depth = branch->depth,
                              .flags = branch->flags,
                              .total = branch->total[0],
                              .magnitude = branch->magnitude,
                              .self = branch->ending,
                              .has_children =
                                  branch->goes_on && fabs(branch->ending) != branch->magnitude,
                              .strands = branch->strands};
}

static int compare_nodes(const void *a, const void *b, const void *profile) {
    const struct call_node *first = a, *second = b;
    int order = COMPARE(second->magnitude, first->magnitude);
    return order ? order : function_compare(profile, first->function, second->function);
}

void call_tree_expand(struct call_tree *tree, uint32_t id) {
    struct call_node *node = &tree->nodes.items[id];
    if (node->expanded)
        return;
    walk_split(&tree->walk, node->strands, node->depth);
    size_t first = tree->nodes.len;
    node->expanded = true;
    node->first_child = (uint32_t)first;
    node->child_count = (uint32_t)tree->walk.children.len;
    VECTOR_EACH (child, &tree->walk.children) {
        VECTOR_PUSH(&tree->nodes, node_of(child, id));
    }
    sort_items(tree->nodes.items + first, tree->nodes.len - first, sizeof *node, compare_nodes,
               tree->subset->profile);
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t node, function_id function) {
    call_tree_expand(tree, node);
    const struct call_node *nodes = tree->nodes.items;
    for (uint32_t i = 0; i < nodes[node].child_count; i++)
        if (nodes[nodes[node].first_child + i].function == function)
            return nodes[node].first_child + i;
    return node;
}

uint32_t call_tree_hot_end(struct call_tree *tree, uint32_t node) {
    for (;; node = tree->nodes.items[node].first_child) {
        call_tree_expand(tree, node);
        const struct call_node *nodes = tree->nodes.items;
        if (!nodes[node].child_count ||
            fabs(nodes[nodes[node].first_child].total) < fabs(nodes[node].self))
            return node;
    }
}

static int compare_stacks(const void *a, const void *b, const void *context) {
    const double *weights = context;
    stack_id first = *(const stack_id *)a, second = *(const stack_id *)b;
    int order = COMPARE(fabs(weights[second]), fabs(weights[first]));
    return order ? order : COMPARE(first, second);
}

static u32_vector heaviest_stacks(const struct subset *subset, const bool *wanted, size_t limit) {
    OWNED bool *frames = NEW_ZEROED(bool, subset->frame_count);
    for (frame_id id = 1; id < subset->frame_count; id++)
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            frames[id] |= wanted[subset_site(subset, id, level)->function];
    const double *weights = subset_subtree_weights(subset);
    struct shortlist list = {.limit = limit, .compare = compare_stacks, .context = weights};
    for (stack_id id = 1; id < subset->node_count; id++)
        if (frames[subset->nodes[id].frame] && weights[id] != 0)
            shortlist_offer(&list, id);
    return shortlist_finish(&list);
}

void call_tree_reveal(struct call_tree *tree, const bool *wanted, size_t limit) {
    SCOPED(vector_free) u32_vector stacks = heaviest_stacks(tree->subset, wanted, limit);
    SCOPED(vector_free) u32_vector functions = {0};
    VECTOR_EACH (stack, &stacks) {
        subset_stack_functions(tree->subset, *stack, &functions);
        uint32_t node = 0;
        VECTOR_EACH (function, &functions) {
            node = call_tree_child(tree, node, *function);
        }
    }
}
