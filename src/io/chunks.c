#include "io/chunks.h"

#include "base/memory.h"
#include "base/words.h"
#include "base/workers.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { CHUNK_BYTES = 512 }; // so that short inputs have several
#else
enum { CHUNK_BYTES = 256 * 1024 };
#endif

enum {
    OVERREAD_BYTES = 4096, // usually holds the rest of a chunk's last line
    SLOTS_PER_WORKER = 8,
};

// On AMD Zen the kernel copies seven times slower to a place that lies 1 to 31 bytes further into
// its page than the source does, and a large block from malloc starts at 16.
enum { READ_ALIGNMENT = 64 };

struct chunk_bytes {
    char *block, *items;
    size_t len, capacity;
};

struct slot {
    void *result;
    uint64_t line_count;
    bool line_too_long, scanned;
    struct error err;
};

struct pipeline {
    struct input *in;
    const struct chunk_handler *handler;
    uint64_t start, size; // `size` is 0 unless workers can read the file out of order
    struct slot *slots;   // a ring: chunk N uses slot N % slot_count
    size_t slot_count;

    pthread_mutex_t taking; // guards `taken` and the input
    uint64_t taken;

    pthread_mutex_t lock; // guards the next three, and each slot's `scanned`
    pthread_cond_t slot_freed;
    uint64_t merged;
    bool merging, stopped;

    // These belong to the worker that is merging.
    uint64_t lines_merged;
    struct error err;
};

// Reserves room for `len` more bytes and a line feed.
static void make_room(struct chunk_bytes *bytes, size_t len) {
    if (bytes->len + len < bytes->capacity)
        return;
    char *old_block = bytes->block;
    bytes->capacity = MAX(bytes->len + len + 1, 2 * bytes->capacity);
    bytes->block = memory_alloc(bytes->capacity + READ_ALIGNMENT, 1);
    char *aligned = bytes->block + (0 - (uintptr_t)bytes->block) % READ_ALIGNMENT;
    bytes->items = bytes->len ? memcpy(aligned, bytes->items, bytes->len) : aligned;
    memory_free(old_block);
}

// Just past the first line end that starts in [from, to), or 0. The byte at `to` may be looked at.
static size_t find_line_end(const struct chunk_bytes *bytes, size_t from, size_t to) {
    const char *start = bytes->items + from;
    const char *feed = memchr(start, '\n', to - from);
    const char *ret = memchr(start, '\r', feed ? (size_t)(feed - start) : to - from);
    if (!ret)
        return feed ? (size_t)(feed - bytes->items) + 1 : 0;
    size_t after = (size_t)(ret - bytes->items) + 1;
    if (after == bytes->len || ret[1] != '\n')
        return after;
    return after < to ? after + 1 : 0; // a CRLF counts as being where its LF is
}

static bool read_more(const struct pipeline *pipeline, uint64_t offset, size_t len,
                      struct chunk_bytes *bytes, struct error *err) {
    len = (size_t)MIN(len, pipeline->size - offset - bytes->len);
    make_room(bytes, len);
    if (!len ||
        !input_read_at(pipeline->in, offset + bytes->len, bytes->items + bytes->len, len, err))
        return false;
    bytes->len += len;
    return true;
}

// A chunk has the lines that follow the line ends within its share of the file; the first chunk
// also has the first line. Returns where they start in `bytes`.
static size_t read_share(const struct pipeline *pipeline, uint64_t number,
                         struct chunk_bytes *bytes, struct error *err) {
    uint64_t offset = pipeline->start + number * CHUNK_BYTES;
    if (!read_more(pipeline, offset, CHUNK_BYTES + OVERREAD_BYTES, bytes, err))
        return 0;
    size_t searched = MIN(bytes->len, CHUNK_BYTES);
    size_t start = number ? find_line_end(bytes, 0, searched) : 0;
    if (number && !start)
        return bytes->len;
    for (bool more = true; more;) {
        more = offset + bytes->len < pipeline->size;
        size_t end = find_line_end(bytes, searched, bytes->len - more);
        if (end) {
            bytes->len = end;
            break;
        }
        searched = bytes->len - more;
        more = more && searched - CHUNK_BYTES <= pipeline->in->options->limits.line_length &&
               read_more(pipeline, offset, CHUNK_BYTES, bytes, err);
    }
    return start;
}

// Just past the last line end from `from` on, or 0. A CR at the very end may be half of a CRLF.
static size_t find_last_line_end(struct text window, size_t from) {
    struct text rest = text_after(window, from);
    const char *found = text_find_last(rest, '\n');
    text_strip_suffix(&rest, "\r");
    if (!found)
        found = text_find_last(rest, '\r');
    return found ? (size_t)(found - window.data) + 1 : 0;
}

static bool take_from_stream(struct input *in, struct chunk_bytes *bytes) {
    input_need(in, CHUNK_BYTES / 2);
    size_t len;
    for (size_t searched = 0; !(len = find_last_line_end(input_window(in), searched));) {
        searched = MAX(input_available(in), 1) - 1;
        if (searched > in->options->limits.line_length || !input_more(in)) {
            len = input_cut_cause(in) ? 0 : input_available(in);
            break;
        }
    }
    if (!len || error_is_set(in->err))
        return false;
    make_room(bytes, len);
    memcpy(bytes->items, in->pos, len);
    bytes->len = len;
    in->pos += len;
    return true;
}

static bool take_chunk(struct pipeline *pipeline, struct chunk_bytes *bytes, uint64_t *number) {
    bytes->len = 0;
    pthread_mutex_lock(&pipeline->taking);
    *number = pipeline->taken;
    bool taken = pipeline->size ? pipeline->start + *number * CHUNK_BYTES < pipeline->size
                                : take_from_stream(pipeline->in, bytes);
    pipeline->taken += taken;
    pthread_mutex_unlock(&pipeline->taking);
    return taken;
}

// Waits until the slot for chunk `number` is free. NULL if the reading has stopped.
static struct slot *await_slot(struct pipeline *pipeline, uint64_t number) {
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->stopped && number >= pipeline->merged + pipeline->slot_count)
        pthread_cond_wait(&pipeline->slot_freed, &pipeline->lock);
    bool stopped = pipeline->stopped;
    pthread_mutex_unlock(&pipeline->lock);
    return stopped ? NULL : &pipeline->slots[number % pipeline->slot_count];
}

static struct chunk prepare_lines(struct chunk_bytes *bytes, size_t start) {
    if (start == bytes->len)
        return (struct chunk){0};
    if (bytes->items[bytes->len - 1] != '\n')
        bytes->items[bytes->len++] = '\n'; // its room was reserved
    char *end = bytes->items + bytes->len;
    for (char *at = bytes->items + start; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    return (struct chunk){.pos = bytes->items + start, .end = end};
}

static void merge_slot(struct pipeline *pipeline, struct slot *slot) {
    if (error_is_set(&slot->err)) {
        pipeline->err = slot->err;
        return;
    }
    const struct chunk_handler *handler = pipeline->handler;
    handler->merge(handler->context, slot->result, pipeline->lines_merged + 1, &pipeline->err);
    pipeline->lines_merged += slot->line_count;
    if (slot->line_too_long)
        error_set(&pipeline->err, STATUS_BAD_INPUT,
                  "%s: line %" PRIu64 ": too long" LIMIT_HINT("line-length"), pipeline->in->path,
                  pipeline->lines_merged + 1, pipeline->in->options->limits.line_length);
}

// Marks a chunk as scanned. Unless another worker is merging, this one then merges every chunk that
// is next in file order, so no worker waits for its turn.
static void hand_in(struct pipeline *pipeline, struct slot *scanned) {
    pthread_mutex_lock(&pipeline->lock);
    scanned->scanned = true;
    while (!pipeline->merging && !pipeline->stopped) {
        struct slot *next = &pipeline->slots[pipeline->merged % pipeline->slot_count];
        if (!next->scanned)
            break;
        pipeline->merging = true;
        pthread_mutex_unlock(&pipeline->lock);
        merge_slot(pipeline, next);
        pthread_mutex_lock(&pipeline->lock);
        pipeline->merging = next->scanned = false;
        pipeline->stopped = error_is_set(&pipeline->err);
        pipeline->merged++;
        pthread_cond_broadcast(&pipeline->slot_freed);
    }
    pthread_mutex_unlock(&pipeline->lock);
}

static void work(void *context, size_t item, unsigned worker) {
    (void)item;
    struct pipeline *pipeline = context;
    struct chunk_bytes bytes = {0};
    struct slot *slot;
    for (uint64_t number;
         take_chunk(pipeline, &bytes, &number) && (slot = await_slot(pipeline, number));) {
        size_t start = pipeline->size ? read_share(pipeline, number, &bytes, &slot->err) : 0;
        struct chunk chunk = prepare_lines(&bytes, start);
        chunk.line_limit = pipeline->in->options->limits.line_length;
        if (!slot->result)
            slot->result = memory_zeroed(1, pipeline->handler->result_size);
        pipeline->handler->scan(pipeline->handler->context, worker, &chunk, slot->result);
        slot->line_count = chunk.line_count;
        slot->line_too_long = chunk.line_too_long;
        hand_in(pipeline, slot);
    }
    memory_free(bytes.block);
}

bool chunks_read(struct input *in, const struct chunk_handler *handler) {
    bool large = input_need(in, CHUNK_BYTES);
    if (error_is_set(in->err))
        return false;
    unsigned jobs = large ? MAX(MIN(in->options->jobs, (unsigned)CHUNK_WORKERS_MAX), 1) : 1;
    size_t slot_count = jobs > 1 ? (size_t)jobs * SLOTS_PER_WORKER : 1;
    OWNED struct slot *slots = NEW_ZEROED(struct slot, slot_count);
    struct pipeline pipeline = {.in = in,
                                .handler = handler,
                                .start = input_offset(in),
                                .size = large ? input_plain_size(in) : 0,
                                .slots = slots,
                                .slot_count = slot_count,
                                .taking = PTHREAD_MUTEX_INITIALIZER,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .slot_freed = PTHREAD_COND_INITIALIZER};
    workers_run(jobs, jobs, work, &pipeline);
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i].result)
            handler->free_result(slots[i].result);
        memory_free(slots[i].result);
    }
    if (pipeline.size)
        input_finish(in);
    if (error_is_set(&pipeline.err))
        *in->err = pipeline.err; // it is earlier in the file than any error of reading ahead
    return !error_is_set(in->err);
}

bool head_take_line(struct text *head, bool whole, struct text *line) {
    size_t len = 0;
    while (len < head->len && head->data[len] != '\n' && head->data[len] != '\r')
        len++;
    if (len == head->len && (!whole || !len))
        return false;
    *line = text_trim_end(text_head(*head, len));
    *head = text_after(*head, len);
    text_strip_prefix(head, "\r");
    text_strip_prefix(head, "\n");
    return true;
}
