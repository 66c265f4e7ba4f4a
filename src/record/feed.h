// Observations on their way from the thread that gathers them to the one that unwinds them, which
// gets them in time order.
#pragma once

#include "base/buffer.h"
#include "platform/observation.h"
#include "read/perf_data/queue.h"

#include <pthread.h>

// Start as {.lock = PTHREAD_MUTEX_INITIALIZER}.
struct feed {
    pthread_mutex_t lock;
    struct queue queue;
    size_t bytes; // in the queue
    struct buffer packing, taken;
};

// An observer, whose context is the feed. It copies what `seen` points at.
void feed_put(void *feed, const struct observation *seen);
// Promises that nothing older than the round before will follow.
void feed_end_round(struct feed *feed);
// Whether the gatherer should hold back, since unwinding has fallen far behind.
bool feed_is_full(struct feed *feed);
// Nothing more will be put, so all can be taken.
void feed_end(struct feed *feed);
// The oldest observation, if no older one can still come. It is valid until the next call.
bool feed_take(struct feed *feed, struct observation *seen);
void feed_free(struct feed *feed);
