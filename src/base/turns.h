// Lets the items of workers_run do a part of their work one at a time, and in order.
#pragma once

#include "base/workers.h"

struct turns {
    pthread_mutex_t lock;
    pthread_cond_t passed;
    size_t item; // whose turn it is
};

#define FIRST_TURN                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 }

// Every item must call both, once.
static inline void turns_await(struct turns *turns, size_t item) {
    pthread_mutex_lock(&turns->lock);
    while (turns->item != item)
        pthread_cond_wait(&turns->passed, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
}

static inline void turns_pass(struct turns *turns) {
    pthread_mutex_lock(&turns->lock);
    turns->item++;
    pthread_mutex_unlock(&turns->lock);
    pthread_cond_broadcast(&turns->passed);
}
