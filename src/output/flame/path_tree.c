#include "output/flame/path_tree.h"

#include "output/flame/path_growth.h"

// Samples that cancel out still have weight in a part of the time, so their stack must be there.
static const double LEAST_WIDTH = 1e-200;

// The weights of a page mostly share their stacks, which then have one table.
struct stack_tables {
    VECTOR(struct stack_table) list;
    u32_vector of_run;
};

static void stack_tables_free(struct stack_tables *tables) {
    VECTOR_EACH (table, &tables->list) {
        memory_free(table->widths);
        memory_free(table->nodes);
    }
    vector_free(&tables->list);
    vector_free(&tables->of_run);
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

static void add_run(struct stack_tables *tables, const struct flame *flame,
                    const struct flame_run *run) {
    const struct subset *subset = run->subset;
    if (!flame->page || !tables->list.len ||
        VECTOR_LAST(&tables->list).subset->nodes != subset->nodes)
        VECTOR_PUSH(&tables->list, (struct stack_table){subset, run->numbers,
                                                        NEW_ZEROED(double, subset->node_count),
                                                        NEW_ZEROED(uint32_t, subset->node_count)});
    VECTOR_PUSH(&tables->of_run, (uint32_t)tables->list.len - 1);
    add_widths(flame, run, NULL, VECTOR_LAST(&tables->list).widths);
}

struct path_tree path_tree_make(const struct flame *flame) {
    SCOPED(stack_tables_free) struct stack_tables tables = {0};
    VECTOR_EACH (run, &flame->runs) {
        add_run(&tables, flame, run);
    }
    VECTOR_EACH (table, &tables.list) {
        subset_roll_up(table->subset, table->widths);
    }
    struct path_tree tree = {
        .nodes = path_nodes_grow(tables.list.items, tables.list.len, flame->functions.len)};
    for (size_t run = 0; run < tables.of_run.len; run++) {
        const struct subset *subset = flame->runs.items[run].subset;
        const uint32_t *node_of_stack = tables.list.items[tables.of_run.items[run]].nodes;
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
