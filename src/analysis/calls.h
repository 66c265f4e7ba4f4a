// Who calls a function, and what it calls.
#pragma once

#include "select/subset.h"

struct call_edge {
    function_id function;
    double weight; // of the samples that hold this call, each counted once
};

typedef VECTOR(struct call_edge) call_edges;

// Edges are heaviest first, then by name. A recursive function is among its own.
struct calls {
    double self, total;
    call_edges callers, callees;
};

struct calls calls_compute(const struct subset *subset, function_id function);
void calls_free(struct calls *calls);

// Lists the functions with a weight other than 0 in that order. `weights` is by function id.
call_edges call_edges_rank(const struct profile *profile, const double *weights);
