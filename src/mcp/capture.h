// The part of a command's output that fits in a reply.
#pragma once

#include "base/buffer.h"

// Start with `offset` and `limit` set.
struct capture {
    uint64_t offset, limit;
    uint64_t total; // bytes of output so far
    struct buffer page;
    struct buffer errors; // the end of standard error, which is where an error's message is
    bool errors_are_cut;
};

void capture_output(struct capture *capture, struct text bytes);
void capture_errors(struct capture *capture, struct text bytes);
// Moves the cut to the end of a line, or at least of a character. Returns where the next page
// starts, or 0 if this is the last.
uint64_t capture_finish(struct capture *capture);
// Leaves it as it started.
void capture_clear(struct capture *capture);
