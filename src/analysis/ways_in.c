#include "analysis/ways_in.h"

struct way {
    uint32_t first_edge; // from 1
    uint32_t search;     // the last that came here
    double total;
    double calls_as_root, weight_as_callee;
};

static void visit(struct ways_in *ways, function_id id) {
    if (ways->of_function[id].search != ways->searches)
        VECTOR_PUSH(&ways->to_visit, id);
    ways->of_function[id].search = ways->searches;
}

// Without `groups` it stops nowhere.
static double search(struct ways_in *ways, const uint32_t *groups, uint32_t group) {
    const struct subset *subset = ways->subset;
    double weight = 0;
    ways->searches++;
    VECTOR_EACH (root, &ways->roots) {
        if (groups && groups[*root] == group)
            weight += ways->of_function[*root].total;
        else
            visit(ways, *root);
    }
    while (ways->to_visit.len) {
        const struct way *caller = &ways->of_function[ways->to_visit.items[--ways->to_visit.len]];
        for (uint32_t edge = caller->first_edge; edge; edge = ways->next_edge[edge - 1]) {
            frame_id frame = subset->profile->edges.list.items[edge - 1].callee;
            function_id callee = subset->frames[frame].site.function;
            if (groups && groups[callee] == group)
                weight += subset->edge_weights[edge - 1];
            else
                visit(ways, callee);
        }
    }
    return weight;
}

static void link_edges(struct ways_in *ways) {
    const struct subset *subset = ways->subset;
    const struct edge_table *edges = &subset->profile->edges;
    ways->of_function = NEW_ZEROED(struct way, subset->profile->functions.len);
    ways->next_edge = NEW_ZEROED(uint32_t, edges->list.len);
    for (uint32_t at = 0; at < edges->list.len; at++) {
        const struct edge *edge = &edges->list.items[at];
        struct way *caller = &ways->of_function[subset->frames[edge->caller].site.function];
        struct way *callee = &ways->of_function[subset->frames[edge->callee].site.function];
        callee->calls_as_root += edge->caller ? -edge->calls : edge->calls;
        if (!edge->caller) {
            callee->total += subset->edge_weights[at];
        } else if (caller != callee) {
            callee->weight_as_callee += subset->edge_weights[at];
            ways->next_edge[at] = caller->first_edge;
            caller->first_edge = at + 1;
        }
    }
}

// Those that their callers do not explain, and then those that nothing leads to.
static void find_roots(struct ways_in *ways) {
    size_t count = ways->subset->profile->functions.len;
    for (function_id id = 1; id < count; id++) {
        const struct way *way = &ways->of_function[id];
        if (way->calls_as_root > 0 || way->weight_as_callee < 0.95 * way->total)
            VECTOR_PUSH(&ways->roots, id);
    }
    search(ways, NULL, 0);
    for (function_id id = 1; id < count; id++)
        if (!ways->of_function[id].search && ways->of_function[id].total > 0)
            VECTOR_PUSH(&ways->roots, id);
}

double ways_in_weigh(struct ways_in *ways, const uint32_t *groups, uint32_t group) {
    if (!ways->of_function) {
        link_edges(ways);
        find_roots(ways);
    }
    return search(ways, groups, group);
}

void ways_in_free(struct ways_in *ways) {
    memory_free(ways->of_function);
    memory_free(ways->next_edge);
    vector_free(&ways->roots);
    vector_free(&ways->to_visit);
}
