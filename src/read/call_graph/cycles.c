// Strongly connected components, by Tarjan's algorithm without recursion.
#include "read/call_graph/graph.h"

static void list_edges_by_caller(struct graph *graph) {
    struct graph_function *functions = graph->functions.items;
    VECTOR_EACH (edge, &graph->edges) {
        functions[edge->caller].edge_count++;
    }
    uint32_t placed = 0;
    VECTOR_EACH (function, &graph->functions) {
        function->first_edge = placed;
        placed += function->edge_count;
        function->edge_count = 0;
    }
    VECTOR_EXTEND(&graph->by_caller, graph->edges.len);
    for (uint32_t id = 0; id < graph->edges.len; id++) {
        struct graph_function *caller = &functions[graph->edges.items[id].caller];
        graph->by_caller.items[caller->first_edge + caller->edge_count++] = id;
    }
}

struct visit {
    uint32_t number; // from 1, in the order of arrival
    uint32_t lowest; // number that it reaches among the functions still open
    uint32_t edges_done;
};

struct search {
    struct graph *graph;
    struct visit *visits; // by function
    u32_vector path, open;
    uint32_t visited;
    size_t unplaced; // `order` is filled from its end
};

static void arrive(struct search *search, function_id id) {
    search->visited++;
    search->visits[id] = (struct visit){search->visited, search->visited, 0};
    VECTOR_PUSH(&search->path, id);
    VECTOR_PUSH(&search->open, id);
}

static void leave(struct search *search, function_id id) {
    struct visit visit = search->visits[id];
    if (--search->path.len) {
        struct visit *caller = &search->visits[VECTOR_LAST(&search->path)];
        caller->lowest = MIN(caller->lowest, visit.lowest);
    }
    for (function_id member = 0; visit.lowest == visit.number && member != id;) {
        member = search->open.items[--search->open.len];
        search->graph->functions.items[member].cycle = id;
        search->graph->order.items[--search->unplaced] = member;
    }
}

static void step(struct search *search) {
    const struct graph *graph = search->graph;
    function_id id = VECTOR_LAST(&search->path);
    const struct graph_function *function = &graph->functions.items[id];
    struct visit *visit = &search->visits[id];
    if (visit->edges_done == function->edge_count) {
        leave(search, id);
        return;
    }
    uint32_t edge = graph->by_caller.items[function->first_edge + visit->edges_done++];
    function_id callee = graph->edges.items[edge].callee;
    if (!search->visits[callee].number)
        arrive(search, callee);
    else if (!graph->functions.items[callee].cycle)
        visit->lowest = MIN(visit->lowest, search->visits[callee].number);
}

void graph_find_cycles(struct graph *graph) {
    list_edges_by_caller(graph);
    OWNED struct visit *visits = NEW_ZEROED(struct visit, graph->functions.len);
    struct search search = {.graph = graph, .visits = visits};
    VECTOR_EACH (function, &graph->functions) {
        search.unplaced += function->is_present;
    }
    VECTOR_EXTEND(&graph->order, search.unplaced);
    for (function_id id = 1; id < graph->functions.len; id++) {
        if (graph->functions.items[id].is_present && !visits[id].number)
            arrive(&search, id);
        while (search.path.len)
            step(&search);
    }
    vector_free(&search.path);
    vector_free(&search.open);
}

size_t graph_cycle_end(const struct graph *graph, size_t start) {
    const struct graph_function *functions = graph->functions.items;
    const uint32_t *order = graph->order.items;
    size_t end = start + 1;
    while (end < graph->order.len && functions[order[end]].cycle == functions[order[start]].cycle)
        end++;
    return end;
}
