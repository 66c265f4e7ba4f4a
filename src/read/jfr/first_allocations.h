// A jdk.ObjectAllocationSample weighs what its thread allocated since its previous one. A thread's
// first therefore also weighs all that came before the recording, and is cut to a usual weight.
#pragma once

#include "read/builder.h"

// For one column. A zeroed one is ready for use.
struct first_allocations {
    VECTOR(struct first_allocation {
        uint32_t thread_key;
        struct sample sample;
    }) held;
    struct id_map of_thread; // counted from 1
    double_vector later_weights;
};

// Adds the sample, or holds it back while it is its thread's earliest. False for the first that
// is seen of a thread, whose weight is not final.
bool first_allocations_add(struct first_allocations *firsts, struct builder *builder,
                           uint32_t thread_key, struct sample sample);
// Adds those held. `started` has the keys of the threads that began during the recording.
void first_allocations_finish(struct first_allocations *firsts, struct builder *builder,
                              const struct id_map *started);
void first_allocations_free(struct first_allocations *firsts);
