// What perf's call chains lack, counted over the samples of one weight.
#pragma once

#include "read/builder.h"

// The default of kernel.perf_event_max_stack.
enum { PERF_USUAL_CHAIN_LIMIT = 127 };

// Of one sample.
struct chain_facts {
    uint32_t depth;    // the frames that perf recorded; 1 may stand for any number below the limit
    bool lacks_caller; // of a leaf without a frame, and the binary does not show which
};

// A zeroed one has seen no sample.
struct chain_faults {
    uint64_t samples, lacking_caller;
    uint32_t deepest;
    uint64_t at_deepest;
};

static inline void chain_faults_add(struct chain_faults *faults, struct chain_facts facts) {
    faults->samples++;
    faults->lacking_caller += facts.lacks_caller;
    if (facts.depth > faults->deepest) {
        faults->deepest = facts.depth;
        faults->at_deepest = 0;
    }
    faults->at_deepest += facts.depth == faults->deepest;
}

// `limit` is the depth at which the event says that its chains stop, or 0.
void chain_faults_warn(const struct chain_faults *faults, struct builder *builder, weight_id column,
                       uint32_t limit);
