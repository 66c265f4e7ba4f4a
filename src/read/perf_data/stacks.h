// Builds a sample's stack from whatever it has: a call chain, a dump of the user stack, the
// processor's record of calls, or only its own address.
#pragma once

#include "read/known_chains.h"
#include "read/perf_data/found_stack.h"
#include "read/perf_data/leaf_repair.h"
#include "read/perf_data/stack_dumps.h"

struct stacks {
    struct frames frames;
    struct stack_dumps dumps;
    struct leaf_repair repair;
    struct known_chains known;
    // Of the sample at hand.
    struct frame_context context;
    struct found_stack found;
};

// `stacks` must not move afterwards.
void stacks_init(struct stacks *stacks, struct machine *machine);
void stacks_free(struct stacks *stacks);

// Whether the user part of the call chain follows in a later record, which will have this cookie.
bool sample_is_deferred(const struct perf_sample *sample, uint64_t *cookie);

// Call both for a sample, with other work between them to hide a wait for memory. The second fills
// `found`. `deferred` is that later part, or NULL.
void stacks_prepare(struct stacks *stacks, const struct perf_sample *sample,
                    const struct cursor *deferred);
void stacks_find_path(struct stacks *stacks, const struct perf_sample *sample,
                      const struct cursor *deferred);
