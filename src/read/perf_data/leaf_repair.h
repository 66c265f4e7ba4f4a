// Mends the innermost frames of a stack, which the kernel's call chain gets wrong in two ways: it
// skips the caller of a function that has no frame, and it starts where the interrupt came, a
// little after the sampled address.
#pragma once

#include "read/perf_data/frames.h"
#include "read/skipped_callers.h"

// Start as {.frames = ...}.
struct leaf_repair {
    struct frames *frames;

    // The rest is private.
    struct call_graph *graph; // NULL until it is needed, and under --no-symbols
    bool tried;
    VECTOR(uint8_t) states; // by frame
    u32_vector functions;   // by frame: the graph's number, plus 1
    struct skipped_callers callers;
};

// `path` is innermost first, and was walked by frame pointers from `user_start` on. Returns false
// if a caller is missing there and cannot be restored.
bool leaf_repair_restore_caller(struct leaf_repair *repair, const struct frame_context *context,
                                const struct perf_sample *sample, u32_vector *path,
                                size_t user_start);

// Makes the sampled address the first frame of `path`, and keeps `user_start` up to date.
void leaf_repair_put_sampled_first(struct leaf_repair *repair, const struct frame_context *context,
                                   const struct perf_sample *sample, u32_vector *path,
                                   size_t *user_start);

void leaf_repair_free(struct leaf_repair *repair);
