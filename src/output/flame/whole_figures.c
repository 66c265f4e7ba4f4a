#include "output/flame/whole_figures.h"

// The call's place in the list. `places` counts from 1.
static uint32_t find_call(struct whole_figures *figures, struct id_map *places, uint32_t caller,
                          uint32_t callee) {
    uint32_t *place = id_map_at(places, id_pair(caller, callee));
    if (!*place) {
        VECTOR_PUSH(&figures->calls, (struct whole_call){caller, .callee = callee});
        *place = (uint32_t)figures->calls.len;
    }
    return *place - 1;
}

// A frame on the path to the one being read.
struct open_frame {
    uint32_t function, call;
    double weight;
};

// Sums the weight of each function and each call while the tree is read in order.
struct figure_walk {
    struct whole_figures *figures;
    VECTOR(struct open_frame) path;
    struct id_map places;
    // How often each is on the path. In recursion only the outermost frame adds its weight.
    u32_vector open_functions, open_calls;
};

static void figure_walk_free(struct figure_walk *walk) {
    vector_free(&walk->path);
    id_map_free(&walk->places);
    vector_free(&walk->open_functions);
    vector_free(&walk->open_calls);
}

static void open_frame(struct figure_walk *walk, uint32_t function, double weight) {
    uint32_t call =
        find_call(walk->figures, &walk->places, VECTOR_LAST(&walk->path).function, function);
    VECTOR_EXTEND(&walk->open_calls, call + 1);
    walk->open_functions.items[function]++;
    walk->open_calls.items[call]++;
    VECTOR_PUSH(&walk->path, (struct open_frame){function, call, weight});
}

static void close_frames(struct figure_walk *walk, size_t depth) {
    while (walk->path.len > depth) {
        struct open_frame frame = walk->path.items[--walk->path.len];
        VECTOR_LAST(&walk->path).weight += frame.weight;
        if (--walk->open_functions.items[frame.function] == 0)
            walk->figures->totals[frame.function] += frame.weight;
        if (--walk->open_calls.items[frame.call] == 0)
            walk->figures->calls.items[frame.call].weight += frame.weight;
    }
}

static void add_stacks(struct whole_figures *figures, const struct flame *flame,
                       const struct path_tree *tree, size_t column) {
    OWNED double *own = NEW_ZEROED(double, tree->nodes.len);
    VECTOR_EACH (run, &flame->runs) {
        const uint32_t *nodes = tree->node_of_row.items[run - flame->runs.items];
        for (size_t i = 0; flame_column_of(flame, run) == column && i < run->subset->row_count; i++)
            own[nodes[i]] += run->subset->weights[i] * run->scale;
    }
    SCOPED(figure_walk_free) struct figure_walk walk = {.figures = figures};
    VECTOR_EXTEND(&walk.open_functions, flame->functions.len);
    VECTOR_EXTEND(&walk.path, 1);
    for (size_t i = 1; i < tree->nodes.len; i++) {
        close_frames(&walk, tree->nodes.items[i].depth);
        open_frame(&walk, tree->nodes.items[i].function, own[i]);
    }
    close_frames(&walk, 1);
}

static uint32_t function_of(const struct flame_run *run, frame_id frame) {
    return run->numbers[run->subset->frames[frame].site.function];
}

// With the bounds of edge_totals_calls, which answers for one function at a time.
static void add_edges(struct whole_figures *figures, const struct flame *flame,
                      const struct flame_run *run) {
    const struct subset *subset = run->subset;
    const struct edge_table *edges = &subset->profile->edges;
    OWNED double *totals = NEW_ZEROED(double, flame->functions.len);
    for (size_t at = 0; at < edges->list.len; at++)
        if (!edges->list.items[at].caller)
            totals[function_of(run, edges->list.items[at].callee)] +=
                subset->edge_weights[at] * run->scale;
    for (size_t function = 1; function < flame->functions.len; function++)
        figures->totals[function] += totals[function];
    SCOPED(id_map_free) struct id_map places = {0};
    for (size_t at = 0; at < edges->list.len; at++) {
        const struct edge *edge = &edges->list.items[at];
        uint32_t caller = function_of(run, edge->caller), callee = function_of(run, edge->callee);
        if (!caller || !callee)
            continue;
        uint32_t place = find_call(figures, &places, caller, callee);
        double *weight = &figures->calls.items[place].weight;
        *weight =
            fmin(*weight + subset->edge_weights[at] * run->scale, subset->magnitude * run->scale);
        if (edge->may_repeat)
            *weight = fmin(*weight, fmin(totals[caller], totals[callee]));
    }
}

struct whole_figures whole_figures_find(const struct flame *flame, const struct path_tree *tree,
                                        size_t column, bool will_be_pruned) {
    bool has_edges = true;
    VECTOR_EACH (run, &flame->runs) {
        has_edges &=
            run->subset->edge_weights || (flame->page && flame_column_of(flame, run) != column);
    }
    if (!has_edges && !will_be_pruned)
        return (struct whole_figures){0};
    struct whole_figures figures = {.totals = NEW_ZEROED(double, flame->functions.len)};
    VECTOR_RESERVE(&figures.calls, flame->functions.len);
    if (!has_edges)
        add_stacks(&figures, flame, tree, column);
    VECTOR_EACH (run, &flame->runs) {
        if (has_edges && flame_column_of(flame, run) == column)
            add_edges(&figures, flame, run);
    }
    return figures;
}

void whole_figures_free(struct whole_figures *figures) {
    memory_free(figures->totals);
    vector_free(&figures->calls);
}
