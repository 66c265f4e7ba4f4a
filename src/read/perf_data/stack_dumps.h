// Unwinds the copies of the user stack that `perf record --call-graph dwarf` takes, and keeps count
// of those that fall short.
#pragma once

#include "read/perf_data/frames.h"

// Start as {.frames = ...}.
struct stack_dumps {
    struct frames *frames;
    struct unwinder *unwinder;
    uint64_t samples, unsupported, too_small, without_binary, lost;
    size_t size;                // of the dumps that were too small
    u64_vector samples_lacking; // by library, those that it was the first to be missing from
};

// Adds the user frames to `path`, innermost first.
void stack_dumps_unwind(struct stack_dumps *dumps, const struct frame_context *context,
                        const struct perf_sample *sample, u32_vector *path);
// For when the samples so far turn out not to be shown.
void stack_dumps_forget_counts(struct stack_dumps *dumps);
void stack_dumps_warn(const struct stack_dumps *dumps);
void stack_dumps_free(struct stack_dumps *dumps);
