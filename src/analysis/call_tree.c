#include "analysis/call_tree.h"

#include "analysis/totals.h"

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
    tree->own_weights = subset_own_weights(subset);
    if (!inverted && subset->magnitude != fabs(subset->total))
        tree->magnitudes = subtree_magnitudes(subset, tree->own_weights);
    const double *weights = inverted ? tree->own_weights : subset_subtree_weights(subset);
    VECTOR_PUSH(&tree->walk.runs,
                (struct walk_run){subset, .scale = 1, .weights = weights,
                                  .magnitudes = tree->magnitudes, .own = tree->own_weights});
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
