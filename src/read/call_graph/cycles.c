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

// A walk along edges that have weight left.
struct walk {
    const struct graph *graph;
    double *weights;
    struct stop {
        uint32_t depth; // on the path, from 1; 0 if it is not there
        uint32_t edges_done;
    } * stops; // by function
    u32_vector path;
};

// The edge that a function is following.
static uint32_t current_edge(const struct walk *walk, function_id id) {
    const struct graph *graph = walk->graph;
    return graph->by_caller
        .items[graph->functions.items[id].first_edge + walk->stops[id].edges_done];
}

// Takes the loop's lightest weight off all of its edges, and backs up to the first that is spent.
static void cancel_loop(struct walk *walk, size_t start) {
    const uint32_t *path = walk->path.items;
    size_t lightest = start;
    for (size_t at = start; at < walk->path.len; at++)
        if (walk->weights[current_edge(walk, path[at])] <
            walk->weights[current_edge(walk, path[lightest])])
            lightest = at;
    double weight = walk->weights[current_edge(walk, path[lightest])];
    for (size_t at = start; at < walk->path.len; at++)
        walk->weights[current_edge(walk, path[at])] -= weight;
    while (walk->path.len > lightest + 1)
        walk->stops[path[--walk->path.len]].depth = 0;
}

static void go_to(struct walk *walk, function_id id) {
    VECTOR_PUSH(&walk->path, id);
    walk->stops[id].depth = (uint32_t)walk->path.len;
}

// Returns the work that it took.
static size_t walk_on(struct walk *walk) {
    const struct graph_function *functions = walk->graph->functions.items;
    function_id id = VECTOR_LAST(&walk->path);
    if (walk->stops[id].edges_done == functions[id].edge_count) {
        walk->stops[id].depth = 0;
        walk->path.len--;
        return 1;
    }
    uint32_t edge = current_edge(walk, id);
    function_id callee = walk->graph->edges.items[edge].callee;
    struct stop next = walk->stops[callee];
    size_t work = next.depth ? walk->path.len - next.depth + 1 : 1;
    if (!(walk->weights[edge] > 0) || functions[callee].cycle != functions[id].cycle ||
        next.edges_done == functions[callee].edge_count) {
        walk->stops[id].edges_done++;
        return 1;
    }
    if (next.depth)
        cancel_loop(walk, next.depth - 1);
    else
        go_to(walk, callee);
    return work;
}

void graph_cancel_loops(const struct graph *graph, double *weights) {
    enum { WORK_PER_EDGE = 200 };
    OWNED struct stop *stops = NEW_ZEROED(struct stop, graph->functions.len);
    struct walk walk = {.graph = graph, .weights = weights, .stops = stops};
    size_t work = 0, work_max = WORK_PER_EDGE * (graph->edges.len + graph->order.len);
    for (size_t at = 0; at < graph->order.len && work < work_max; at++)
        for (go_to(&walk, graph->order.items[at]); walk.path.len && work < work_max;)
            work += walk_on(&walk);
    vector_free(&walk.path);
}
