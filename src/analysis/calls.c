#include "analysis/calls.h"

#include "analysis/edge_totals.h"
#include "analysis/totals.h"

#include <math.h>

// Sums by function. Counts a sample once, in the same way as totals.c.
struct edge_sums {
    double *weights;
    uint32_t *open_until;
};

static struct edge_sums edge_sums_new(size_t count) {
    return (struct edge_sums){NEW_ZEROED(double, count), NEW_ZEROED(uint32_t, count)};
}

static void edge_sums_free(struct edge_sums *sums) {
    memory_free(sums->weights);
    memory_free(sums->open_until);
}

static void add_once(struct edge_sums *sums, function_id function, uint32_t position, uint32_t end,
                     double weight) {
    if (position < sums->open_until[function])
        return;
    sums->open_until[function] = end;
    sums->weights[function] += weight;
}

static int compare_edges(const void *a, const void *b, const void *profile) {
    const struct call_edge *first = a, *second = b;
    int order = COMPARE(fabs(second->weight), fabs(first->weight));
    return order ? order : function_compare(profile, first->function, second->function);
}

void call_edges_sort(call_edges *edges, const struct profile *profile) {
    VECTOR_SORT(edges, compare_edges, profile);
}

call_edges call_edges_rank(const struct profile *profile, const double *weights) {
    call_edges edges = {0};
    for (function_id id = 1; id < profile->functions.len; id++)
        if (weights[id] != 0)
            VECTOR_PUSH(&edges, (struct call_edge){.function = id, .weight = weights[id]});
    call_edges_sort(&edges, profile);
    return edges;
}

// By frame: whether the function is at any level.
static bool *frames_holding(const struct subset *subset, function_id function) {
    bool *holds = NEW_ZEROED(bool, subset->frame_count);
    for (frame_id id = 1; id < subset->frame_count; id++)
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            holds[id] |= subset_site(subset, id, level)->function == function;
    return holds;
}

struct calls calls_compute(const struct subset *subset, function_id function) {
    if (subset->edge_weights)
        return edge_totals_calls(subset, function);
    size_t function_count = subset->profile->functions.len;
    SCOPED(edge_sums_free) struct edge_sums callers = edge_sums_new(function_count);
    SCOPED(edge_sums_free) struct edge_sums callees = edge_sums_new(function_count);
    OWNED bool *holds = frames_holding(subset, function);
    const struct stack_order *order = subset_order(subset);
    const double *weights = subset_subtree_weights(subset);
    struct calls calls = {0};
    uint32_t open_until = 0;
    for (uint32_t position = 1; position < subset->node_count; position++) {
        struct ordered_node node = stack_order_at(order, position);
        if (position >= open_until && !holds[node.frame])
            continue;
        if (position >= open_until) {
            open_until = node.end;
            calls.total += weights[node.id];
        }
        frame_id above = subset->nodes[subset->nodes[node.id].parent].frame;
        if (!holds[above] && !holds[node.frame])
            continue;
        function_id caller = subset_innermost(subset, above)->function;
        for (uint32_t level = 0; level < subset_depth(subset, node.frame); level++) {
            function_id callee = subset_site(subset, node.frame, level)->function;
            if (callee == function)
                add_once(&callers, caller, position, node.end, weights[node.id]);
            if (caller == function)
                add_once(&callees, callee, position, node.end, weights[node.id]);
            caller = callee;
        }
    }
    for (size_t i = 0; i < subset->row_count; i++) {
        frame_id frame = subset->nodes[subset->rows[i].stack].frame;
        if (holds[frame] && subset_innermost(subset, frame)->function == function)
            calls.self += subset->weights[i];
    }
    calls.callers = call_edges_rank(subset->profile, callers.weights);
    calls.callees = call_edges_rank(subset->profile, callees.weights);
    return calls;
}

void calls_free(struct calls *calls) {
    vector_free(&calls->callers);
    vector_free(&calls->callees);
}
