#include "io/input_queue.h"

#include "base/memory.h"
#include "base/workers.h"

#include <unistd.h>

// One thread adds the files to the profile, and cannot keep up with more than a few that unpack.
enum { UNPACKERS_MAX = 3, AHEAD = 8, PACKED_BYTES_MAX = 1 << 20, UNPACKED_BYTES_MAX = 2 << 20 };
enum { USUAL_EXPANSION = 5, MEMORY_LIMIT_MIN = 256 << 20, OPEN_FILES_MIN = 64 };

struct input_queue {
    const char *const *paths;
    size_t count;
    const struct input_options *options;
    struct input_options unpacking; // with no threads or progress of its own
    struct input_preparer preparer;
    struct task unpackers[UNPACKERS_MAX];

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    size_t claimed, taken;
    struct slot {
        struct input *in; // NULL if the file is to be opened in its turn
        bool is_ready;
    } slots[AHEAD];
};

// Of plain files only JSON is tried, and kept only if something was prepared. A damaged file is
// left to its turn, when the reader may find an earlier fault in it.
static struct input *unpack(const struct input_queue *queue, const char *path) {
    struct error err = {0};
    SCOPED(input_drop)
    struct input *in =
        strcmp(path, "-") == 0 ? NULL : input_open_regular(path, &queue->unpacking, &err);
    if (!in || in->file_size > (in->transformed ? PACKED_BYTES_MAX : UNPACKED_BYTES_MAX) ||
        !(in->transformed || text_starts_with(stream_peek(in->stream), "{")))
        return NULL;
    input_expect(in,
                 MIN(in->file_size * (in->transformed ? USUAL_EXPANSION : 1), UNPACKED_BYTES_MAX));
    bool is_whole = !input_need(in, UNPACKED_BYTES_MAX + 1);
    if (error_is_set(&err) || input_cut_cause(in))
        return NULL;
    if (is_whole) {
        const char *start = in->pos;
        input_close_file(in);
        queue->preparer.prepare(in, queue->preparer.context);
        in->pos = start;
    }
    if (!in->transformed && !in->prepared.data)
        return NULL;
    struct input *kept = in;
    kept->err = NULL;
    in = NULL;
    return kept;
}

// With the lock held. False if no file is left, or no slot.
static bool unpack_one(struct input_queue *queue) {
    if (queue->claimed == MIN(queue->count, queue->taken + AHEAD))
        return false;
    size_t file = queue->claimed++;
    pthread_mutex_unlock(&queue->lock);
    struct input *in = unpack(queue, queue->paths[file]);
    pthread_mutex_lock(&queue->lock);
    queue->slots[file % AHEAD] = (struct slot){in, true};
    pthread_cond_broadcast(&queue->changed);
    return true;
}

static void keep_unpacking(void *context) {
    struct input_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->claimed < queue->count)
        if (!unpack_one(queue))
            pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

struct input_queue *input_queue_new(const char *const *paths, size_t count,
                                    const struct input_options *options,
                                    struct input_preparer preparer) {
    struct input_queue *queue = NEW(struct input_queue);
    *queue = (struct input_queue){.paths = paths,
                                  .count = count,
                                  .options = options,
                                  .preparer = preparer,
                                  .unpacking = {.limits = options->limits, .jobs = 1}};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    // Files that wait hold memory and descriptors, which a tight limit leaves to the one being
    // read. The limit on a line is checked only where a window ends.
    bool has_room = memory_limit() >= MEMORY_LIMIT_MIN && sysconf(_SC_OPEN_MAX) >= OPEN_FILES_MIN &&
                    options->limits.line_length > UNPACKED_BYTES_MAX;
    for (size_t i = 0; has_room && i < UNPACKERS_MAX && i + 1 < MIN(options->jobs, count); i++)
        task_start(&queue->unpackers[i], keep_unpacking, queue);
    return queue;
}

struct input *input_queue_next(struct input_queue *queue, struct error *err) {
    pthread_mutex_lock(&queue->lock);
    const char *path = queue->paths[queue->taken];
    struct slot *slot = &queue->slots[queue->taken % AHEAD];
    if (queue->claimed == queue->taken)
        queue->claimed++;
    else
        while (!slot->is_ready)
            if (!unpack_one(queue))
                pthread_cond_wait(&queue->changed, &queue->lock);
    struct input *in = slot->in;
    *slot = (struct slot){0};
    queue->taken++;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    if (!in)
        return input_open(path, queue->options, err);
    input_adopt(in, queue->options, err);
    return in;
}

void input_queue_drop(struct input_queue **handle) {
    struct input_queue *queue = *handle;
    pthread_mutex_lock(&queue->lock);
    queue->count = queue->claimed;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < UNPACKERS_MAX; i++)
        task_join(&queue->unpackers[i]);
    for (size_t i = 0; i < AHEAD; i++)
        input_drop(&queue->slots[i].in);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    memory_free(queue);
    *handle = NULL;
}
