#include "output/flame/path_growth.h"

// One of the calls of a frame, outermost first.
struct level {
    uint32_t function;
    uint16_t flags;
    bool is_innermost;
};

struct source_tree {
    const struct stack_table *table;
    const struct stack_order *order;
    uint32_t *first_level; // by frame
};

// A stack that passes through a node.
struct passing_stack {
    uint32_t tree;
    uint32_t at; // a position in that tree's order
    uint32_t level;
    double width;
};

typedef VECTOR(struct passing_stack) passing_stacks;

struct twig {
    struct path_node node;
    uint32_t stack_count;
    double width;
};

struct growth {
    VECTOR(struct source_tree) trees;
    VECTOR(struct level) levels;
    path_nodes nodes;
    passing_stacks present, stepped; // through the last node, and through its children
    VECTOR(struct twig) pending;     // the last is next
    passing_stacks waiting;          // those of the pending twigs, in their order
    size_t *place_of_function;       // zero between forks
};

static void growth_free(struct growth *growth) {
    VECTOR_EACH (tree, &growth->trees) {
        memory_free(tree->first_level);
    }
    vector_free(&growth->trees);
    vector_free(&growth->levels);
    vector_free(&growth->present);
    vector_free(&growth->stepped);
    vector_free(&growth->pending);
    vector_free(&growth->waiting);
    memory_free(growth->place_of_function);
}

static void add_tree(struct growth *growth, const struct stack_table *table) {
    const struct subset *subset = table->subset;
    uint32_t *first_level = NEW_ZEROED(uint32_t, subset->frame_count);
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        first_level[frame] = (uint32_t)growth->levels.len;
        for (uint32_t level = 0, depth = subset_depth(subset, frame); level < depth; level++)
            VECTOR_PUSH(&growth->levels,
                        (struct level){table->numbers[subset_site(subset, frame, level)->function],
                                       (uint16_t)subset_flags(subset, frame, level),
                                       level + 1 == depth});
    }
    VECTOR_PUSH(&growth->present, (struct passing_stack){.tree = (uint32_t)growth->trees.len});
    VECTOR_PUSH(&growth->trees, (struct source_tree){table, subset_order(subset), first_level});
}

static inline void end_frame(struct growth *growth, const struct passing_stack *stack) {
    const struct source_tree *tree = &growth->trees.items[stack->tree];
    struct ordered_node node = stack_order_at(tree->order, stack->at);
    tree->table->nodes[node.id] = (uint32_t)growth->nodes.len - 1;
    for (uint32_t at = stack->at + 1; at < node.end;) {
        struct ordered_node callee = stack_order_at(tree->order, at);
        double width = tree->table->widths[callee.id];
        if (width != 0)
            VECTOR_PUSH(
                &growth->stepped,
                (struct passing_stack){stack->tree, at, tree->first_level[callee.frame], width});
        at = callee.end;
    }
}

static void step(struct growth *growth) {
    growth->stepped.len = 0;
    VECTOR_EACH (stack, &growth->present) {
        if (growth->levels.items[stack->level].is_innermost)
            end_frame(growth, stack);
        else
            VECTOR_PUSH(&growth->stepped, (struct passing_stack){stack->tree, stack->at,
                                                                 stack->level + 1, stack->width});
    }
}

// False, with nothing done, unless all stepped stacks reached one function.
static bool add_only_child(struct growth *growth, uint32_t depth) {
    const struct level *levels = growth->levels.items;
    struct path_node node = {levels[growth->stepped.items[0].level].function, depth, ~0U};
    VECTOR_EACH (stack, &growth->stepped) {
        if (levels[stack->level].function != node.function)
            return false;
        node.flags &= levels[stack->level].flags;
    }
    VECTOR_PUSH(&growth->nodes, node);
    passing_stacks spare = growth->present;
    growth->present = growth->stepped;
    growth->stepped = spare;
    return true;
}

static int compare_narrowest_first(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct twig *first = a, *second = b;
    int order = COMPARE(first->width, second->width);
    return order ? order : COMPARE(second->node.function, first->node.function);
}

static void fork_children(struct growth *growth, uint32_t depth) {
    size_t *places = growth->place_of_function, first = growth->pending.len;
    VECTOR_EACH (stack, &growth->stepped) {
        struct level level = growth->levels.items[stack->level];
        if (!places[level.function]) {
            VECTOR_PUSH(&growth->pending, (struct twig){.node = {level.function, depth, ~0U}});
            places[level.function] = growth->pending.len;
        }
        struct twig *twig = &growth->pending.items[places[level.function] - 1];
        twig->node.flags &= level.flags;
        twig->stack_count++;
        twig->width += stack->width;
    }
    struct twig *twigs = growth->pending.items + first;
    size_t count = growth->pending.len - first;
    sort_items(twigs, count, sizeof *twigs, compare_narrowest_first, NULL);
    VECTOR_RESERVE(&growth->waiting, growth->waiting.len + growth->stepped.len);
    for (size_t i = 0; i < count; i++) {
        places[twigs[i].node.function] = growth->waiting.len;
        growth->waiting.len += twigs[i].stack_count;
    }
    VECTOR_EACH (stack, &growth->stepped) {
        growth->waiting.items[places[growth->levels.items[stack->level].function]++] = *stack;
    }
    for (size_t i = 0; i < count; i++)
        places[twigs[i].node.function] = 0;
}

static bool add_next_twig(struct growth *growth) {
    if (!growth->pending.len)
        return false;
    struct twig twig = growth->pending.items[--growth->pending.len];
    VECTOR_PUSH(&growth->nodes, twig.node);
    growth->waiting.len -= twig.stack_count;
    growth->present.len = 0;
    for (size_t i = 0; i < twig.stack_count; i++)
        VECTOR_PUSH(&growth->present, growth->waiting.items[growth->waiting.len + i]);
    return true;
}

path_nodes path_nodes_grow(const struct stack_table *tables, size_t table_count,
                           size_t function_count) {
    SCOPED(growth_free)
    struct growth growth = {.place_of_function = NEW_ZEROED(size_t, function_count)};
    VECTOR_PUSH(&growth.levels, (struct level){.is_innermost = true}); // the empty stack's
    for (size_t i = 0; i < table_count; i++)
        add_tree(&growth, &tables[i]);
    // Inlined calls add nodes, and merging takes others away.
    VECTOR_RESERVE(&growth.nodes, table_count ? 2 * tables->subset->node_count : 0);
    VECTOR_PUSH(&growth.nodes, (struct path_node){0});
    for (bool goes_on = true; goes_on;) {
        uint32_t depth = VECTOR_LAST(&growth.nodes).depth + 1;
        step(&growth);
        if (growth.stepped.len && add_only_child(&growth, depth))
            continue;
        if (growth.stepped.len)
            fork_children(&growth, depth);
        goes_on = add_next_twig(&growth);
    }
    return growth.nodes;
}
