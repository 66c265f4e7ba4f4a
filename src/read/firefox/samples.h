// Weighs a thread's samples or allocations, and adds them to the profile.
#pragma once

#include "read/firefox/stacks.h"

// The first three are in the order of enum weight_type.
enum firefox_weight {
    FIREFOX_SAMPLES,
    FIREFOX_TRACING,
    FIREFOX_BYTES,
    FIREFOX_CPU,
    FIREFOX_CYCLES,
    FIREFOX_WALL,
    FIREFOX_NATIVE_ALLOCATED,
    FIREFOX_NATIVE_FREED,
    FIREFOX_NATIVE_RETAINED,
    FIREFOX_JS_ALLOCATED,
    FIREFOX_WEIGHT_COUNT,
};

thread_id firefox_thread_of(struct builder *builder, const struct firefox_holder *holder);

// The context's `own` is the thread. `stacks` maps its stack indexes.
bool firefox_add_samples(const struct stack_context *context, const struct stack_map *stacks,
                         enum firefox_weight weight, weight_id column);
