#include "read/perf_data/queue.h"

// Together 256 MiB: two rounds of perf's default buffers on 256 CPUs.
enum { CHUNK_BYTES = 256 * 1024, CHUNKS_MAX = 1024 };
enum { PREFETCH_BYTES = 512, PREFETCH_LINES = 3, CACHE_LINE = 64 };

struct queue_chunk {
    struct queue_chunk *next_spare;
    size_t used;
    size_t holders; // its runs, and the queue while it is being filled
    char bytes[CHUNK_BYTES];
};

// Stands before each record's body.
struct entry {
    uint64_t time, offset;
    uint32_t type;
    uint16_t misc, len;
};

static void release_chunk(struct queue *queue, struct queue_chunk *chunk) {
    if (!chunk || --chunk->holders)
        return;
    chunk->next_spare = queue->spare;
    queue->spare = chunk;
    queue->chunks_in_use--;
}

static void begin_chunk(struct queue *queue) {
    release_chunk(queue, queue->filling);
    struct queue_chunk *chunk = queue->spare;
    if (chunk)
        queue->spare = chunk->next_spare;
    else
        chunk = NEW_ARRAY(struct queue_chunk, 1);
    chunk->used = 0;
    chunk->holders = 1;
    queue->filling = chunk;
    queue->chunks_in_use++;
}

static bool is_before(const struct queue_run *a, const struct queue_run *b) {
    return a->time != b->time ? a->time < b->time : a->number < b->number;
}

static void close_run(struct queue *queue) {
    if (!queue->open.chunk)
        return;
    VECTOR_PUSH(&queue->heap, queue->open);
    struct queue_run *heap = queue->heap.items;
    size_t at = queue->heap.len - 1;
    for (; at && is_before(&queue->open, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = queue->open;
    queue->open.chunk = NULL;
}

static void sink_top(struct queue *queue) {
    struct queue_run *heap = queue->heap.items;
    for (size_t at = 0, child; (child = 2 * at + 1) < queue->heap.len; at = child) {
        child += child + 1 < queue->heap.len && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &heap[at]))
            return;
        struct queue_run sinking = heap[at];
        heap[at] = heap[child];
        heap[child] = sinking;
    }
}

void queue_push(struct queue *queue, const struct record *record, uint64_t time) {
    struct entry entry = {time, record->offset, record->type, record->misc,
                          (uint16_t)cursor_left(&record->body)};
    size_t size = sizeof entry + entry.len;
    bool fits = queue->filling && size <= CHUNK_BYTES - queue->filling->used;
    if (!fits || time < queue->pushed_time)
        close_run(queue);
    if (!fits)
        begin_chunk(queue);
    struct queue_chunk *chunk = queue->filling;
    if (!queue->open.chunk) {
        queue->open = (struct queue_run){time, queue->runs_begun++, chunk, chunk->used, 0};
        chunk->holders++;
    }
    memcpy(chunk->bytes + chunk->used, &entry, sizeof entry);
    memcpy(chunk->bytes + chunk->used + sizeof entry, record->body.pos, entry.len);
    queue->open.end = chunk->used += size;
    queue->pushed_time = time;
    queue->newest_time = MAX(queue->newest_time, time);
    queue->late_records += time < queue->forced_time && record->type != RECORD_SAMPLE;
}

void queue_end_round(struct queue *queue) {
    queue->due_time = queue->newest_of_last_round;
    queue->newest_of_last_round = queue->newest_time;
}

void queue_end(struct queue *queue) {
    queue->due_time = UINT64_MAX;
}

bool queue_is_full(const struct queue *queue) {
    return queue->chunks_in_use > CHUNKS_MAX;
}

bool queue_pop(struct queue *queue, struct record *record) {
    close_run(queue);
    if (!queue->heap.len)
        return false;
    struct queue_run *run = queue->heap.items;
    if (run->time > queue->due_time) {
        if (!queue_is_full(queue))
            return false;
        queue->forced_time = MAX(queue->forced_time, run->time);
    }
    struct entry entry;
    const char *bytes = run->chunk->bytes;
    memcpy(&entry, bytes + run->start, sizeof entry);
    struct text body = {bytes + run->start + sizeof entry, entry.len};
    *record =
        (struct record){entry.type, entry.misc, cursor_over(body, queue->big_endian), entry.offset};
    run->start += sizeof entry + entry.len;
    if (run->start < run->end) {
        // Two rounds have passed since it was written, so it has left the cache.
        for (size_t line = 0; line < PREFETCH_LINES; line++)
            cache_prefetch(bytes + MIN(run->start + PREFETCH_BYTES + line * CACHE_LINE, run->end));
        memcpy(&run->time, bytes + run->start + offsetof(struct entry, time), sizeof run->time);
    } else {
        release_chunk(queue, run->chunk);
        *run = queue->heap.items[--queue->heap.len];
    }
    sink_top(queue);
    return true;
}

void queue_free(struct queue *queue) {
    close_run(queue);
    VECTOR_EACH (run, &queue->heap) {
        release_chunk(queue, run->chunk);
    }
    release_chunk(queue, queue->filling);
    for (struct queue_chunk *chunk; (chunk = queue->spare); memory_free(chunk))
        queue->spare = chunk->next_spare;
    vector_free(&queue->heap);
}
