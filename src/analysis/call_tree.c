#include "analysis/call_tree.h"

#include "analysis/totals.h"

#include <math.h>

// One of the real stacks that a call node stands for, and how far along it that node is.
struct call_cursor {
    uint32_t at; // a position in the subset's order; in an inverted tree, a stack id
    uint32_t level;
    double weight;
    function_id function;
    uint16_t flags;
    bool goes_on;
};

static bool has_exact_sums(const struct subset *subset) {
    if (!(subset->magnitude < 0x1p53))
        return false;
    for (size_t i = 0; i < subset->row_count; i++)
        if (subset->weights[i] != (double)(int64_t)subset->weights[i])
            return false;
    return true;
}

static double *subtree_magnitudes(const struct subset *subset) {
    double *magnitudes = subset_own_weights(subset);
    for (size_t id = 0; id < subset->node_count; id++)
        magnitudes[id] = fabs(magnitudes[id]);
    subset_roll_up(subset, magnitudes);
    return magnitudes;
}

struct call_tree *call_tree_new(const struct subset *subset, bool inverted) {
    struct call_tree *tree = NEW(struct call_tree);
    tree->subset = subset;
    tree->inverted = inverted;
    tree->child_of_function = NEW_ZEROED(uint32_t, subset->profile->functions.len);
    tree->own_weights = inverted || !has_exact_sums(subset) ? subset_own_weights(subset) : NULL;
    if (!inverted && subset->magnitude != fabs(subset->total))
        tree->magnitudes = subtree_magnitudes(subset);
    VECTOR_PUSH(&tree->nodes, (struct call_node){.total = subset->total,
                                                 .magnitude = subset->magnitude,
                                                 .has_children = subset->magnitude > 0});
    return tree;
}

void call_tree_drop(struct call_tree **tree) {
    if (!*tree)
        return;
    vector_free(&(*tree)->nodes);
    vector_free(&(*tree)->cursors);
    vector_free(&(*tree)->stepped);
    memory_free((*tree)->own_weights);
    memory_free((*tree)->magnitudes);
    memory_free((*tree)->child_of_function);
    memory_free(*tree);
    *tree = NULL;
}

static void step_to(struct call_tree *tree, frame_id frame, struct call_cursor cursor) {
    cursor.function = subset_site(tree->subset, frame, cursor.level)->function;
    cursor.flags = (uint16_t)subset_flags(tree->subset, frame, cursor.level);
    VECTOR_PUSH(&tree->stepped, cursor);
}

static void step_to_caller(struct call_tree *tree, stack_id stack, uint32_t level, double weight) {
    struct stack_node node = tree->subset->nodes[stack];
    step_to(tree, node.frame,
            (struct call_cursor){stack, level, weight, .goes_on = level > 0 || node.parent});
}

static void step_to_innermost(struct call_tree *tree, stack_id stack, double weight) {
    step_to_caller(tree, stack, subset_depth(tree->subset, tree->subset->nodes[stack].frame) - 1,
                   weight);
}

static void step_up(struct call_tree *tree, struct call_cursor cursor) {
    if (cursor.level > 0)
        step_to_caller(tree, cursor.at, cursor.level - 1, cursor.weight);
    else
        step_to_innermost(tree, tree->subset->nodes[cursor.at].parent, cursor.weight);
}

static void step_to_callee(struct call_tree *tree, const struct ordered_node *order,
                           uint32_t position, uint32_t level, double weight) {
    struct ordered_node node = order[position];
    bool goes_on = level + 1 < subset_depth(tree->subset, node.frame) || node.end > position + 1;
    step_to(tree, node.frame, (struct call_cursor){position, level, weight, .goes_on = goes_on});
}

static void step_down(struct call_tree *tree, struct call_cursor cursor) {
    const struct subset *subset = tree->subset;
    const struct ordered_node *order = subset_order(subset);
    if (cursor.level + 1 < subset_depth(subset, order[cursor.at].frame)) {
        step_to_callee(tree, order, cursor.at, cursor.level + 1, cursor.weight);
        return;
    }
    const double *weights = subset_subtree_weights(subset);
    const double *magnitudes = tree->magnitudes ? tree->magnitudes : weights;
    for (uint32_t child = cursor.at + 1; child < order[cursor.at].end; child = order[child].end)
        if (magnitudes[order[child].id] != 0)
            step_to_callee(tree, order, child, 0, weights[order[child].id]);
}

static void step_all(struct call_tree *tree, uint32_t id) {
    const struct call_node *node = &tree->nodes.items[id];
    tree->stepped.len = 0;
    for (size_t i = 0; i < node->cursor_count; i++)
        (tree->inverted ? step_up : step_down)(tree, tree->cursors.items[node->first_cursor + i]);
    if (id == 0 && !tree->inverted)
        step_down(tree, (struct call_cursor){0});
    for (stack_id stack = 1; id == 0 && tree->inverted && stack < tree->subset->node_count; stack++)
        if (tree->own_weights[stack] != 0)
            step_to_innermost(tree, stack, tree->own_weights[stack]);
}

// Where no sum is rounded, it is what the callees leave, which spares a table of all stacks.
static double own_weight(const struct call_tree *tree, uint32_t position) {
    const struct ordered_node *order = subset_order(tree->subset);
    if (tree->own_weights)
        return tree->own_weights[order[position].id];
    const double *weights = subset_subtree_weights(tree->subset);
    double own = weights[order[position].id];
    for (uint32_t child = position + 1; child < order[position].end; child = order[child].end)
        own -= weights[order[child].id];
    return own;
}

static double weight_ending_at(const struct call_tree *tree, const struct call_cursor *cursor) {
    if (tree->inverted || !cursor->goes_on)
        return cursor->goes_on ? 0 : cursor->weight;
    struct ordered_node node = subset_order(tree->subset)[cursor->at];
    return cursor->level + 1 == subset_depth(tree->subset, node.frame)
               ? own_weight(tree, cursor->at)
               : 0;
}

static double magnitude_of(const struct call_tree *tree, const struct call_cursor *cursor) {
    return tree->magnitudes ? tree->magnitudes[subset_order(tree->subset)[cursor->at].id]
                            : fabs(cursor->weight);
}

static void gather_children(struct call_tree *tree, uint32_t parent) {
    uint32_t depth = tree->nodes.items[parent].depth + 1;
    VECTOR_EACH (cursor, &tree->stepped) {
        uint32_t *id = &tree->child_of_function[cursor->function];
        if (!*id) {
            *id = (uint32_t)tree->nodes.len;
            VECTOR_PUSH(&tree->nodes, (struct call_node){.function = cursor->function,
                                                         .parent = parent,
                                                         .depth = depth,
                                                         .flags = cursor->flags});
        }
        struct call_node *child = &tree->nodes.items[*id];
        child->total += cursor->weight;
        child->magnitude += magnitude_of(tree, cursor);
        child->self += weight_ending_at(tree, cursor);
        child->flags &= cursor->flags;
        child->cursor_count += cursor->goes_on;
    }
}

// The children's cursors take the place of their parent's when they fit, as they always do in an
// inverted tree.
static void hand_down_cursors(struct call_tree *tree, uint32_t parent) {
    struct call_node *nodes = tree->nodes.items;
    size_t needed = 0;
    for (size_t id = nodes[parent].first_child; id < tree->nodes.len; id++)
        needed += nodes[id].cursor_count;
    size_t next = nodes[parent].first_cursor;
    if (needed > nodes[parent].cursor_count) {
        next = tree->cursors.len;
        VECTOR_RESERVE(&tree->cursors, next + needed);
        tree->cursors.len += needed;
    }
    for (size_t id = nodes[parent].first_child; id < tree->nodes.len; id++) {
        nodes[id].first_cursor = next;
        next += nodes[id].cursor_count;
        nodes[id].has_children =
            nodes[id].cursor_count && fabs(nodes[id].self) != nodes[id].magnitude;
        nodes[id].cursor_count = 0;
    }
    VECTOR_EACH (cursor, &tree->stepped) {
        struct call_node *child = &nodes[tree->child_of_function[cursor->function]];
        if (cursor->goes_on)
            tree->cursors.items[child->first_cursor + child->cursor_count++] = *cursor;
    }
    for (size_t id = nodes[parent].first_child; id < tree->nodes.len; id++)
        tree->child_of_function[nodes[id].function] = 0;
}

static int compare_nodes(const void *a, const void *b, const void *profile) {
    const struct call_node *first = a, *second = b;
    int order = COMPARE(second->magnitude, first->magnitude);
    return order ? order : function_compare(profile, first->function, second->function);
}

void call_tree_expand(struct call_tree *tree, uint32_t id) {
    if (tree->nodes.items[id].expanded)
        return;
    uint32_t first = (uint32_t)tree->nodes.len;
    tree->nodes.items[id].first_child = first;
    step_all(tree, id);
    gather_children(tree, id);
    hand_down_cursors(tree, id);
    struct call_node *node = &tree->nodes.items[id];
    node->expanded = true;
    node->child_count = (uint32_t)tree->nodes.len - first;
    sort_items(tree->nodes.items + first, node->child_count, sizeof *node, compare_nodes,
               tree->subset->profile);
}
