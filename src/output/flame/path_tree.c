#include "output/flame/path_tree.h"

#include "analysis/walk.h"

// Samples that cancel out still have weight in a part of the time, so their stack must be there.
static const double LEAST_WIDTH = 1e-200;

// The weights of a page mostly share their stacks, which are then walked once. Both are by stack
// id.
struct stack_table {
    double *widths;
    uint32_t *nodes;
};

struct pending {
    struct branch branch;
    size_t strands_in_use; // by it and the frames that are visited after it
};

struct growth {
    struct walk walk;
    VECTOR(struct stack_table) tables; // by the walk's run
    u32_vector table_of_run;           // by the flame's
    VECTOR(struct pending) pending;    // the last is next
};

static void growth_free(struct growth *growth) {
    VECTOR_EACH (table, &growth->tables) {
        memory_free(table->widths);
        memory_free(table->nodes);
    }
    vector_free(&growth->tables);
    vector_free(&growth->table_of_run);
    vector_free(&growth->pending);
    walk_free(&growth->walk);
}

static double scale_of(const struct flame *flame, const struct flame_run *run) {
    double first = flame->runs.items[0].subset->magnitude, own = run->subset->magnitude;
    if (flame->diff)
        return run->scale;
    double scale = first / own;
    return (isnormal(scale) ? scale : 1) / (double)flame->runs.len;
}

// `places` is by row; with NULL, a row's place is its stack.
static void add_widths(const struct flame *flame, const struct flame_run *run,
                       const uint32_t *places, double *widths) {
    const struct subset *subset = run->subset;
    double scale = scale_of(flame, run), least = flame->page ? LEAST_WIDTH : 0;
    for (size_t i = 0; i < subset->row_count; i++)
        widths[places ? places[i] : subset->rows[i].stack] +=
            MAX(fabs(subset->weights[i]) * scale, least);
}

static void add_run(struct growth *growth, const struct flame *flame, const struct flame_run *run) {
    const struct subset *subset = run->subset;
    if (!flame->page || !growth->tables.len ||
        VECTOR_LAST(&growth->walk.runs).subset->nodes != subset->nodes) {
        struct stack_table table = {NEW_ZEROED(double, subset->node_count),
                                    NEW_ZEROED(uint32_t, subset->node_count)};
        VECTOR_PUSH(&growth->tables, table);
        VECTOR_PUSH(&growth->walk.runs,
                    (struct walk_run){subset, run->numbers, .scale = 1, .weights = table.widths});
    }
    VECTOR_PUSH(&growth->table_of_run, (uint32_t)growth->tables.len - 1);
    add_widths(flame, run, NULL, VECTOR_LAST(&growth->tables).widths);
}

static int compare_narrowest_first(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct branch *first = a, *second = b;
    int order = COMPARE(first->magnitude, second->magnitude);
    return order ? order : COMPARE(second->function, first->function);
}

static void add_next_node(struct growth *growth, path_nodes *nodes) {
    struct walk *walk = &growth->walk;
    struct pending next = growth->pending.items[--growth->pending.len];
    struct branch *branch = &next.branch;
    for (size_t i = 0; branch->depth && i < branch->strands.count; i++) {
        const struct strand *strand = &walk->strands.items[branch->strands.first + i];
        growth->tables.items[strand->run].nodes[walk_stack_ending(walk, strand)] =
            (uint32_t)nodes->len;
    }
    VECTOR_PUSH(nodes, (struct path_node){branch->function, branch->depth, branch->flags});
    walk->strands.len = next.strands_in_use;
    walk_split(walk, branch->strands, branch->depth);
    VECTOR_SORT(&walk->children, compare_narrowest_first, NULL);
    VECTOR_EACH (child, &walk->children) {
        VECTOR_PUSH(&growth->pending, (struct pending){*child, walk->strands.len});
    }
}

struct path_tree path_tree_make(const struct flame *flame) {
    SCOPED(growth_free) struct growth growth = {0};
    VECTOR_EACH (run, &flame->runs) {
        add_run(&growth, flame, run);
    }
    for (size_t i = 0; i < growth.tables.len; i++)
        subset_roll_up(growth.walk.runs.items[i].subset, growth.tables.items[i].widths);
    struct branch root = walk_begin(&growth.walk, flame->functions.len);
    VECTOR_PUSH(&growth.pending, (struct pending){root, growth.walk.strands.len});
    struct path_tree tree = {0};
    while (growth.pending.len)
        add_next_node(&growth, &tree.nodes);

    for (size_t run = 0; run < growth.table_of_run.len; run++) {
        const struct subset *subset = flame->runs.items[run].subset;
        const uint32_t *node_of_stack = growth.tables.items[growth.table_of_run.items[run]].nodes;
        uint32_t *nodes = NEW_ARRAY(uint32_t, subset->row_count);
        for (size_t row = 0; row < subset->row_count; row++)
            nodes[row] = node_of_stack[subset->rows[row].stack];
        VECTOR_PUSH(&tree.node_of_row, nodes);
    }
    return tree;
}

bool *path_tree_find_ends(const struct path_tree *tree, const struct flame *flame) {
    bool *has_rows = NEW_ZEROED(bool, tree->nodes.len);
    for (size_t run = 0; run < flame->runs.len; run++)
        for (size_t row = 0; row < flame->runs.items[run].subset->row_count; row++)
            has_rows[tree->node_of_row.items[run][row]] = true;
    return has_rows;
}

double *path_tree_find_widths(const struct path_tree *tree, const struct flame *flame) {
    double *widths = NEW_ZEROED(double, tree->nodes.len);
    for (size_t run = 0; run < flame->runs.len; run++)
        add_widths(flame, &flame->runs.items[run], tree->node_of_row.items[run], widths);
    SCOPED(vector_free) double_vector waiting = {0}; // by depth: the nodes that lack their parent
    for (size_t i = tree->nodes.len; i-- > 0;) {
        size_t depth = tree->nodes.items[i].depth;
        VECTOR_EXTEND(&waiting, depth + 2);
        widths[i] += waiting.items[depth + 1];
        waiting.items[depth + 1] = 0;
        waiting.items[depth] += widths[i];
    }
    return widths;
}

void path_tree_free(struct path_tree *tree) {
    VECTOR_EACH (nodes, &tree->node_of_row) {
        memory_free(*nodes);
    }
    vector_free(&tree->node_of_row);
    vector_free(&tree->nodes);
}
