// A sample's stack, on its way from stacks.c to weights.c.
#pragma once

#include "read/perf_chain_faults.h"

struct found_stack {
    stack_id stack;  // if the chain was known; the path is then empty
    u32_vector path; // innermost first
    struct chain_facts facts;
    uint64_t key; // under which the chain is to become known, or 0
};
