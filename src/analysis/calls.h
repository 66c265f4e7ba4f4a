// Who calls a function, and what it calls.
#pragma once

#include "select/subset.h"

struct call_edge {
    function_id function;
    double weight; // of the samples that hold this call, each counted once
    double calls;  // where they are counted
};

typedef VECTOR(struct call_edge) call_edges;

// Edges are heaviest first, then by name. A recursive function is among its own.
struct calls {
    double self, total;
    call_edges callers, callees;
    bool is_counted; // as in a call graph
    double count;    // of all calls to the function
};

struct calls calls_compute(const struct subset *subset, function_id function);
void calls_free(struct calls *calls);

void call_edges_sort(call_edges *edges, const struct profile *profile);
// Lists the functions with a weight other than 0 in that order. `weights` is by function id.
call_edges call_edges_rank(const struct profile *profile, const double *weights);
