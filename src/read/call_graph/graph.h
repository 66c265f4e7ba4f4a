// The call graphs of one load, added up. Readers fill it, and once all files are read it becomes
// the profile's rows and edges. Weights are whole numbers.
#pragma once

#include "read/builder.h"

struct graph_function {
    bool is_present;
    frame_id entry; // its first frame in the file that defines it
    double calls;

    // From graph_find_cycles.
    uint32_t first_edge, edge_count; // its calls, in the graph's `by_caller`
    uint32_t cycle;                  // shared by the functions that can reach each other
};

struct graph_edge {
    frame_id site;
    function_id caller, callee;
    double calls;
};

struct graph_column {
    double_vector self;  // by frame
    double_vector edges; // by edge
    // By function. Readers add its total, or where the file does not tell, an upper bound of it.
    double_vector totals;
};

struct graph {
    VECTOR(struct graph_function) functions; // by function id
    VECTOR(struct graph_edge) edges;
    VECTOR(struct graph_column) columns; // by weight id
    bool edges_repeat;                   // some file counts a call again within itself
    bool totals_repeat;                  // and does not mark the deeper levels of recursion
    size_t files;
    struct id_map edge_numbers;    // from 1
    struct id_map first_spellings; // of Python's names that hold an address

    // From graph_find_cycles.
    u32_vector by_caller; // edges
    u32_vector order;     // functions: callers first, and those of a cycle together
};

// For each file, after builder_offer_weights.
struct graph *graph_begin_file(struct builder *builder);
// `sums` is by offer: the absolute self weights of the file.
void graph_end_file(struct builder *builder, const double *sums);

frame_id graph_frame(struct builder *builder, struct site site);
// Returns the edge's index. The callee's own count of calls is left to the reader.
uint32_t graph_add_calls(struct builder *builder, frame_id site, function_id callee, double calls);

static inline struct graph_function *graph_function(struct graph *graph, function_id id) {
    VECTOR_EXTEND(&graph->functions, (size_t)id + 1);
    graph->functions.items[id].is_present = true;
    return &graph->functions.items[id];
}

// For any part of a column.
static inline void graph_add(double_vector *sums, size_t at, double weight) {
    if (at == sums->len)
        VECTOR_PUSH(sums, 0);
    VECTOR_EXTEND(sums, at + 1);
    sums->items[at] += weight;
}

// For load.c, after the last file. Frees the graph, and first uses it if the files were `read`.
void graph_finish(struct builder *builder, bool read);

// The steps of graph_finish.
void graph_find_cycles(struct graph *graph);
// The end of the cycle that starts at this place in `order`. A function in none is a run of one.
size_t graph_cycle_end(const struct graph *graph, size_t start);
// Takes off `weights`, which is by edge, what only goes round in loops. Each function keeps the
// balance of its calls in and out. Its time is bounded, so in a tangled graph some loops remain.
void graph_cancel_loops(const struct graph *graph, double *weights);
void graph_spread(struct builder *builder, weight_id column);
