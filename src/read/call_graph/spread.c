// Estimates stacks from a call graph. Cycles are cut first, by putting the functions in an order
// and following only the calls that go forward in it. Then weight flows down from the roots, and
// each function deals what comes by each path to its own lines and calls. Every self weight is
// kept, and so is every call's outside cycles, but for parts too small to follow.
#include "read/call_graph/graph.h"

// Paths can be exponentially many. About this many parts are dealt in proportion, and as many again
// go whole to one line or call.
enum { PARTS_MAX = 250000, PARTS_PER_EDGE = 1000 };
enum { COVER_STEPS = 32, ALL_CALLERS_PLACED = COVER_STEPS + 1 };

// So that a callee whose calls all weigh nothing still has callers.
static const double LEAST_EDGE = 1.0 / 1024;

struct node {
    uint32_t rank;            // from 1, once it is placed
    uint32_t callers_waiting; // weighed edges from functions that are not yet placed
    double covered;           // the weight of its edges from those that are, and as a root
    double root_calls;
    double flow; // what its callers have yet to take; in the end, its weight as a root
    frame_id first_frame;
    uint32_t latest_path; // from 1
};

// One way to reach a function.
struct path {
    stack_id callers;
    uint32_t earlier; // of the same function
    double weight, calls;
};

// A line's self weight, or a call.
struct outlet {
    frame_id frame;
    function_id callee;
    double left, calls_per_weight;
    uint32_t light_paths, latest_light;
};

struct spread {
    struct builder *builder;
    const struct graph *graph;
    const struct graph_column *column;
    weight_id column_id;
    struct node *nodes;   // by function
    double *weights;      // by edge, without what goes round in loops
    double *flows;        // by edge
    frame_id *next_frame; // of the same function
    u32_vector order, by_cover[ALL_CALLERS_PLACED + 1];
    VECTOR(struct path) paths, arrived;
    VECTOR(struct outlet) outlets;
    double least_part;
    size_t light_paths_max; // of one edge
};

static void spread_free(struct spread *spread) {
    memory_free(spread->nodes);
    memory_free(spread->weights);
    memory_free(spread->flows);
    memory_free(spread->next_frame);
    vector_free(&spread->order);
    for (size_t cover = 0; cover < COUNT_OF(spread->by_cover); cover++)
        vector_free(&spread->by_cover[cover]);
    vector_free(&spread->paths);
    vector_free(&spread->arrived);
    vector_free(&spread->outlets);
}

static double edge_weight(const struct spread *spread, uint32_t edge) {
    return fmax(spread->weights[edge], LEAST_EDGE);
}

static uint32_t edge_of(const struct graph *graph, function_id caller, uint32_t nth) {
    return graph->by_caller.items[graph->functions.items[caller].first_edge + nth];
}

// Returns the sum of the positive self weights.
static double link_frames(struct spread *spread) {
    const struct frame *frames = spread->builder->profile->frames.items;
    double whole = 0;
    for (frame_id frame = (frame_id)spread->column->self.len; frame-- > 1;) {
        double self = spread->column->self.items[frame];
        if (self == 0)
            continue;
        struct node *node = &spread->nodes[frames[frame].site.function];
        spread->next_frame[frame] = node->first_frame;
        node->first_frame = frame;
        node->flow += fmax(self, 0);
        whole += fmax(self, 0);
    }
    return whole;
}

// A function with callers may also start stacks, as `exec` and `clone` do. A clock's rounding
// leaves small gaps too, which do not count.
static void find_roots(struct spread *spread, double whole) {
    const struct graph *graph = spread->graph;
    for (uint32_t id = 0; id < graph->edges.len; id++) {
        const struct graph_edge *edge = &graph->edges.items[id];
        struct node *callee = &spread->nodes[edge->callee];
        callee->root_calls -= edge->calls;
        callee->callers_waiting += edge->caller != edge->callee && spread->weights[id] > 0;
        callee->covered += edge->caller != edge->callee ? spread->column->edges.items[id] : 0;
    }
    VECTOR_EACH (id, &graph->order) {
        struct node *node = &spread->nodes[*id];
        double total = spread->column->totals.items[*id], gap = fmax(total - node->covered, 0);
        node->root_calls = fmax(node->root_calls + graph->functions.items[*id].calls, 0);
        node->covered = node->root_calls > 0 || (gap > total / 20 && gap > whole / 1000) ? gap : 0;
    }
}

static void offer(struct spread *spread, function_id id) {
    const struct node *node = &spread->nodes[id];
    double share = fmin(node->covered / fmax(spread->column->totals.items[id], 1), 1);
    bool is_ready = share > 0 && !node->callers_waiting;
    size_t cover = is_ready ? ALL_CALLERS_PLACED : (size_t)ceil(share * COVER_STEPS);
    VECTOR_PUSH(&spread->by_cover[cover], id);
}

// The function whose total is best explained by the callers placed so far. 0 when none is left.
static function_id take_best(struct spread *spread) {
    for (size_t cover = COUNT_OF(spread->by_cover); cover-- > 0;) {
        for (u32_vector *offered = &spread->by_cover[cover]; offered->len;) {
            function_id id = offered->items[--offered->len];
            if (!spread->nodes[id].rank)
                return id;
        }
    }
    return 0;
}

static void place(struct spread *spread, function_id id) {
    const struct graph *graph = spread->graph;
    VECTOR_PUSH(&spread->order, id);
    spread->nodes[id].rank = (uint32_t)spread->order.len;
    for (uint32_t nth = 0; nth < graph->functions.items[id].edge_count; nth++) {
        uint32_t edge = edge_of(graph, id, nth);
        function_id callee = graph->edges.items[edge].callee;
        if (spread->nodes[callee].rank)
            continue;
        spread->nodes[callee].callers_waiting -= spread->weights[edge] > 0;
        spread->nodes[callee].covered += edge_weight(spread, edge);
        if (graph->functions.items[callee].cycle == graph->functions.items[id].cycle)
            offer(spread, callee);
    }
}

static int compare_totals(const void *a, const void *b, const void *context) {
    const double *totals = context;
    return COMPARE(totals[*(const uint32_t *)a], totals[*(const uint32_t *)b]);
}

static void put_in_order(struct spread *spread) {
    const struct graph *graph = spread->graph;
    for (size_t start = 0, end; start < graph->order.len; start = end) {
        end = graph_cycle_end(graph, start);
        for (size_t at = start; at < end; at++)
            offer(spread, graph->order.items[at]);
        // Where nothing leads into a cycle, its heaviest function is taken for the root.
        VECTOR_SORT(&spread->by_cover[0], compare_totals, spread->column->totals.items);
        for (function_id id; (id = take_best(spread));)
            place(spread, id);
    }
}

// Takes from `*left` the share that `part` is of `*whole`, so that the last part gets all the rest.
static double take_share(double *left, double part, double *whole) {
    double taken = part < *whole ? round(*left * (part / *whole)) : *left;
    *left -= taken;
    *whole -= part;
    return taken;
}

static bool goes_forward(const struct spread *spread, const struct graph_edge *edge) {
    return spread->nodes[edge->callee].rank > spread->nodes[edge->caller].rank;
}

// Edges need not balance, so what each carries is worked out anew from the self weights below it.
// Returns the sum of all functions' flows.
static double find_flows(struct spread *spread) {
    const struct graph *graph = spread->graph;
    double sum = 0;
    for (size_t at = spread->order.len; at-- > 0;) {
        function_id id = spread->order.items[at];
        for (uint32_t nth = 0; nth < graph->functions.items[id].edge_count; nth++) {
            uint32_t edge = edge_of(graph, id, nth);
            struct node *callee = &spread->nodes[graph->edges.items[edge].callee];
            if (goes_forward(spread, &graph->edges.items[edge]))
                spread->flows[edge] =
                    take_share(&callee->flow, edge_weight(spread, edge), &callee->covered);
            spread->nodes[id].flow += spread->flows[edge];
        }
        sum += spread->nodes[id].flow;
    }
    return sum;
}

static void add_path(struct spread *spread, function_id to, struct path path) {
    path.earlier = spread->nodes[to].latest_path;
    VECTOR_PUSH(&spread->paths, path);
    spread->nodes[to].latest_path = (uint32_t)spread->paths.len;
}

static void add_row(struct spread *spread, stack_id callers, frame_id frame, double weight,
                    double calls) {
    builder_add(spread->builder,
                &(struct sample){.column = spread->column_id,
                                 .stack = builder_stack(spread->builder, callers, frame),
                                 .weight = weight,
                                 .count = calls});
}

static void pour(struct spread *spread, stack_id callers, struct outlet *outlet, double weight) {
    outlet->left -= weight;
    if (!outlet->callee) {
        add_row(spread, callers, outlet->frame, weight, 0);
        return;
    }
    double calls = weight * outlet->calls_per_weight;
    bool is_light = weight < spread->least_part;
    if (is_light && outlet->light_paths == spread->light_paths_max) {
        spread->paths.items[outlet->latest_light].weight += weight;
        spread->paths.items[outlet->latest_light].calls += calls;
        return;
    }
    if (is_light) {
        outlet->light_paths++;
        outlet->latest_light = (uint32_t)spread->paths.len;
    }
    stack_id stack = builder_stack(spread->builder, callers, outlet->frame);
    add_path(spread, outlet->callee, (struct path){stack, 0, weight, calls});
}

static int compare_paths(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct path *)b)->weight, ((const struct path *)a)->weight);
}

static int compare_outlets(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct outlet *)b)->left, ((const struct outlet *)a)->left);
}

// Heaviest first. There is at least one.
static void list_arrivals(struct spread *spread, function_id id) {
    const struct node *node = &spread->nodes[id];
    if (node->flow > 0 || !node->latest_path)
        add_path(spread, id, (struct path){.weight = node->flow, .calls = node->root_calls});
    spread->arrived.len = 0;
    for (uint32_t at = node->latest_path; at; at = spread->paths.items[at - 1].earlier)
        VECTOR_PUSH(&spread->arrived, spread->paths.items[at - 1]);
    VECTOR_SORT(&spread->arrived, compare_paths, NULL);
}

// Heaviest first. What has no positive weight cannot be dealt, and goes beneath `callers`.
static void list_outlets(struct spread *spread, function_id id, stack_id callers) {
    const struct graph *graph = spread->graph;
    spread->outlets.len = 0;
    for (frame_id frame = spread->nodes[id].first_frame; frame; frame = spread->next_frame[frame]) {
        double self = spread->column->self.items[frame];
        if (self > 0)
            VECTOR_PUSH(&spread->outlets, (struct outlet){.frame = frame, .left = self});
        else
            add_row(spread, callers, frame, self, 0);
    }
    for (uint32_t nth = 0; nth < graph->functions.items[id].edge_count; nth++) {
        const struct graph_edge *edge = &graph->edges.items[edge_of(graph, id, nth)];
        double flow = spread->flows[edge_of(graph, id, nth)];
        if (flow > 0)
            VECTOR_PUSH(&spread->outlets,
                        (struct outlet){edge->site, edge->callee, flow, edge->calls / flow, 0, 0});
        else if (goes_forward(spread, edge))
            add_path(spread, edge->callee,
                     (struct path){.callers = builder_stack(spread->builder, callers, edge->site),
                                   .calls = edge->calls});
    }
    VECTOR_SORT(&spread->outlets, compare_outlets, NULL);
}

// Calls along edges that were cut are shared among the others, so that the count stays true.
static void deal_calls(struct spread *spread, const struct graph_function *function) {
    double left = function->calls, known = 0;
    VECTOR_EACH (path, &spread->arrived) {
        known += path->calls;
    }
    VECTOR_EACH (path, &spread->arrived) {
        bool is_last = path == &VECTOR_LAST(&spread->arrived);
        double calls = is_last ? left : take_share(&left, path->calls, &known);
        if (calls > 0)
            add_row(spread, path->callers, function->entry, 0, calls);
    }
}

// A path's parts that are too small to deal in proportion use up the lightest outlets instead.
static void deal_weight(struct spread *spread) {
    struct outlet *outlets = spread->outlets.items;
    size_t open = spread->outlets.len;
    double undealt = 0;
    VECTOR_EACH (path, &spread->arrived) {
        undealt += path->weight;
    }
    for (size_t at = 0; at < spread->arrived.len && open; at++) {
        struct path path = spread->arrived.items[at];
        bool is_last = !(path.weight < undealt) || at + 1 == spread->arrived.len;
        double share = is_last ? 1 : path.weight / undealt;
        double left = is_last ? HUGE_VAL : path.weight;
        undealt -= path.weight;
        for (size_t next = 0; next < open; next++) {
            double part = floor(outlets[next].left * share);
            if (part < spread->least_part)
                break;
            pour(spread, path.callers, &outlets[next], part);
            left -= part;
        }
        while (open && left > 0) {
            struct outlet *lightest = &outlets[open - 1];
            double part = fmin(left, lightest->left);
            if (part > 0)
                pour(spread, path.callers, lightest, part);
            left -= part;
            open -= !(lightest->left > 0);
        }
    }
}

void graph_spread(struct builder *builder, weight_id column) {
    const struct graph *graph = builder->graph;
    SCOPED(spread_free)
    struct spread spread = {.builder = builder,
                            .graph = graph,
                            .column = &graph->columns.items[column],
                            .column_id = column,
                            .nodes = NEW_ZEROED(struct node, graph->functions.len),
                            .flows = NEW_ZEROED(double, graph->edges.len),
                            .next_frame = NEW_ZEROED(frame_id, builder->profile->frames.len)};
    spread.weights = memory_copy(spread.column->edges.items, graph->edges.len * sizeof(double));
    graph_cancel_loops(graph, spread.weights);
    find_roots(&spread, link_frames(&spread));
    put_in_order(&spread);
    size_t edges = MAX(graph->edges.len, 1), parts = MIN(PARTS_PER_EDGE * edges, PARTS_MAX);
    spread.least_part = fmax(find_flows(&spread) / (double)parts, 1);
    spread.light_paths_max = parts / edges + 1;
    VECTOR_EACH (id, &spread.order) {
        list_arrivals(&spread, *id);
        list_outlets(&spread, *id, spread.arrived.items[0].callers);
        deal_calls(&spread, &graph->functions.items[*id]);
        deal_weight(&spread);
    }
}
