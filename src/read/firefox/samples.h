// Weighs a thread's samples or allocations, and adds them to the profile.
#pragma once

#include "read/firefox/stacks.h"
#include "read/firefox/wall_time.h"
#include "read/firefox/weights.h"

thread_id firefox_thread_of(struct builder *builder, const struct firefox_holder *holder);

// The context's `own` is the thread. `stacks` maps its stack indexes.
bool firefox_add_samples(const struct stack_context *context, const struct stack_map *stacks,
                         const struct firefox_weights *weights, struct late_sleeps *sleeps);
