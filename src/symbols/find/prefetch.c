#include "symbols/find/prefetch.h"

static struct binary *take_next(struct prefetch *prefetch) {
    pthread_mutex_lock(&prefetch->lock);
    prefetch->working = prefetch->next < prefetch->queue.len;
    struct binary *binary = prefetch->working ? prefetch->queue.items[prefetch->next++] : NULL;
    pthread_mutex_unlock(&prefetch->lock);
    return binary;
}

static void load_queued(void *context) {
    struct prefetch *prefetch = context;
    for (struct binary *binary; (binary = take_next(prefetch));)
        binary_load(binary, prefetch->depth);
}

void prefetch_add(struct prefetch *prefetch, struct binary *binary) {
    pthread_mutex_lock(&prefetch->lock);
    VECTOR_PUSH(&prefetch->queue, binary);
    bool was_working = prefetch->working;
    prefetch->working = true;
    pthread_mutex_unlock(&prefetch->lock);
    if (was_working)
        return;
    task_join(&prefetch->task);
    task_start(&prefetch->task, load_queued, prefetch);
}

void prefetch_stop(struct prefetch *prefetch) {
    pthread_mutex_lock(&prefetch->lock);
    vector_free(&prefetch->queue);
    prefetch->next = 0;
    pthread_mutex_unlock(&prefetch->lock);
    task_join(&prefetch->task);
    prefetch->working = false;
}
