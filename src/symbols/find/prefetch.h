// Loads binaries one after another on a background thread, while a profile is still being read.
#pragma once

#include "base/workers.h"
#include "symbols/binary.h"

typedef VECTOR(struct binary *) binary_vector;

// Start as {.depth = ..., .lock = PTHREAD_MUTEX_INITIALIZER}. It must not move after that.
struct prefetch {
    enum lookup_depth depth;
    pthread_mutex_t lock;
    binary_vector queue;
    size_t next;
    bool working;
    struct task task;
};

void prefetch_add(struct prefetch *prefetch, struct binary *binary);
// Forgets the binaries that have not been started, and waits for the one that has. More may be
// added afterwards.
void prefetch_stop(struct prefetch *prefetch);
