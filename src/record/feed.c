#include "record/feed.h"

#include "platform/registers.h"

enum { BACKLOG_BYTES_MAX = 96 << 20 };

_Static_assert(sizeof(struct observation) + sizeof(struct registers) + OBSERVED_STACK_BYTES_MAX +
                       sizeof(uint64_t) * OBSERVED_KERNEL_FRAMES_MAX <=
                   UINT16_MAX,
               "an observation fits in a record of the queue");

void feed_put(void *context, const struct observation *seen) {
    struct feed *feed = context;
    pthread_mutex_lock(&feed->lock);
    buffer_truncate(&feed->packing, 0);
    buffer_add(&feed->packing, (struct text){(const char *)seen, sizeof *seen});
    for (size_t i = 0; i < OBSERVATION_PARTS; i++)
        if (seen->parts[i].len)
            buffer_add(&feed->packing, seen->parts[i]);
    struct record record = {.body = cursor_over(buffer_text(&feed->packing), false)};
    queue_push(&feed->queue, &record, seen->time);
    feed->bytes += feed->packing.len;
    pthread_mutex_unlock(&feed->lock);
}

void feed_end_round(struct feed *feed) {
    pthread_mutex_lock(&feed->lock);
    queue_end_round(&feed->queue);
    pthread_mutex_unlock(&feed->lock);
}

bool feed_is_full(struct feed *feed) {
    pthread_mutex_lock(&feed->lock);
    bool is_full = feed->bytes > BACKLOG_BYTES_MAX;
    pthread_mutex_unlock(&feed->lock);
    return is_full;
}

void feed_end(struct feed *feed) {
    pthread_mutex_lock(&feed->lock);
    queue_end(&feed->queue);
    pthread_mutex_unlock(&feed->lock);
}

bool feed_take(struct feed *feed, struct observation *seen) {
    struct record record;
    buffer_truncate(&feed->taken, 0);
    pthread_mutex_lock(&feed->lock);
    if (queue_pop(&feed->queue, &record))
        buffer_add(&feed->taken, cursor_take(&record.body, cursor_left(&record.body)));
    feed->bytes -= feed->taken.len;
    pthread_mutex_unlock(&feed->lock);
    if (!feed->taken.len)
        return false;
    struct cursor packed = cursor_over(buffer_text(&feed->taken), false);
    memcpy(seen, cursor_take(&packed, sizeof *seen).data, sizeof *seen);
    for (size_t i = 0; i < OBSERVATION_PARTS; i++)
        seen->parts[i] = cursor_take(&packed, seen->parts[i].len);
    return true;
}

void feed_free(struct feed *feed) {
    queue_free(&feed->queue);
    buffer_free(&feed->packing);
    buffer_free(&feed->taken);
}
