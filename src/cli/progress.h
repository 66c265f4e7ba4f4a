// A line on standard error while a load takes over a second. Only a terminal gets one.
#pragma once

#include "base/workers.h"

#include <stdatomic.h>

struct progress {
    _Atomic uint64_t bytes_read; // for the input to add to

    // The rest is private.
    uint64_t bytes_expected;
    struct task task;
    pthread_mutex_t lock;
    pthread_cond_t stop_signal;
    bool stopping;
};

// Takes a zeroed one, which must not move until it is stopped.
void progress_start(struct progress *progress, const char *const *paths, size_t count);
// Erases the line. Does nothing to one that was never started.
void progress_stop(struct progress *progress);

// For other work than a load, on a terminal: replaces the line, or with NULL erases it.
void progress_draw(const char *line);
