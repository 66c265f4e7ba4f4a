#include "read/stack_queue.h"

// Each step down the tree misses the cache, so this many stacks take turns and their waits overlap.
enum { WALKS_AT_ONCE = 16 };

static const stack_id STACK_AS_BEFORE = UINT32_MAX;

struct walk {
    const frame_id *next, *end;
    stack_id stack;
    struct sample *sample;
};

// Returns whether there are frames left.
static bool walk_step(struct walk *walk, struct stack_tree *tree) {
    size_t known = tree->nodes.len;
    // The rest of a new path is added at once, since the tree keeps an unbroken chain cheaply.
    do
        walk->stack = stack_tree_child(tree, walk->stack, *walk->next++);
    while (tree->nodes.len != known && walk->next < walk->end);
    if (walk->next == walk->end)
        return false;
    cache_prefetch(tree->nodes.items + walk->stack + 1);
    stack_tree_prefetch(tree, walk->stack, *walk->next);
    return true;
}

static void hand_over(struct stack_queue *queue, const struct stack_batch *batch) {
    enum { RUN_MAX = 256 };
    struct builder *builder = queue->builder;
    stack_id last_stack = queue->last_stack;
    VECTOR_EACH (sample, &batch->samples) {
        if (sample->stack == STACK_AS_BEFORE)
            sample->stack = last_stack;
        last_stack = sample->stack;
    }
    queue->last_stack = last_stack;
    const struct sample *samples = batch->samples.items;
    for (size_t start = 0, end = 0; start < batch->samples.len; start = end) {
        while (end < MIN(batch->samples.len, start + RUN_MAX) &&
               samples[end].column == samples[start].column)
            end++;
        builder_add_all(builder, samples + start, end - start);
    }
}

static void walk_batch(struct stack_queue *queue, const struct stack_batch *sent) {
    // Copies, because the originals share cache lines with what the decoding thread writes.
    const struct stack_batch batch = *sent;
    struct stack_tree tree = queue->builder->profile->stacks;
    struct walk walks[WALKS_AT_ONCE];
    size_t active = 0;
    for (size_t next = 0, start = 0; active || next < batch.samples.len;) {
        for (; active < WALKS_AT_ONCE && next < batch.samples.len; start = batch.ends.items[next++])
            if (batch.ends.items[next] > start)
                walks[active++] = (struct walk){.next = batch.frames.items + start,
                                                .end = batch.frames.items + batch.ends.items[next],
                                                .sample = &batch.samples.items[next]};
        for (size_t i = active; i-- > 0;) {
            if (walk_step(&walks[i], &tree))
                continue;
            walks[i].sample->stack = walks[i].stack;
            walks[i] = walks[--active];
        }
    }
    queue->builder->profile->stacks = tree;
    VECTOR_EACH (lesson, &batch.lessons) {
        lesson->chain.stack = batch.samples.items[lesson->sample].stack;
    }
    if (queue->adds_aside)
        hand_over(queue, &batch);
}

// A decoder that hands the samples over itself does so one batch behind.
static struct stack_batch *slot_of(struct stack_queue *queue, size_t number) {
    return &queue->ring[queue->adds_aside ? number % STACK_QUEUE_BATCHES : 0];
}

static void walk_until_closed(void *context) {
    struct stack_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closed) {
        if (queue->walked == queue->sent) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const struct stack_batch *batch = slot_of(queue, queue->walked);
        pthread_mutex_unlock(&queue->lock);
        walk_batch(queue, batch);
        pthread_mutex_lock(&queue->lock);
        queue->walked++;
        pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
}

static void await_walker(struct stack_queue *queue, size_t unwalked_max) {
    if (!queue->walker.running)
        return;
    pthread_mutex_lock(&queue->lock);
    while (queue->sent - queue->walked > unwalked_max)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

static void send_batch(struct stack_queue *queue, const struct stack_batch *batch) {
    if (!queue->sent && queue->builder->options->input.jobs > 1 &&
        stack_queue_is_full(queue, batch)) {
        queue->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        queue->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        task_start(&queue->walker, walk_until_closed, queue);
    }
    if (!queue->walker.running) {
        walk_batch(queue, batch);
        queue->sent++;
        return;
    }
    queue->is_idle = false;
    pthread_mutex_lock(&queue->lock);
    queue->sent++;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);
}

// Which chains are known decides the order in which stacks get their ids. So they are learned when
// a batch's slot comes round again, which is at the same sample for any number of jobs.
static void learn(struct stack_queue *queue, const struct stack_batch *walked) {
    VECTOR_EACH (lesson, &walked->lessons) {
        known_chains_add(queue->known, lesson->key, lesson->chain);
    }
}

void stack_queue_advance(struct stack_queue *queue) {
    await_walker(queue, queue->adds_aside ? STACK_QUEUE_BATCHES - 1 : 0);
    struct stack_batch *slot = slot_of(queue, queue->sent), walked = *slot;
    *slot = queue->filling;
    send_batch(queue, slot);
    learn(queue, &walked);
    if (!queue->adds_aside)
        hand_over(queue, &walked);
    walked.lessons.len = walked.samples.len = walked.frames.len = walked.ends.len = 0;
    queue->filling = walked;
}

void stack_queue_pause(struct stack_queue *queue) {
    if (!queue->is_idle)
        await_walker(queue, 0);
    queue->is_idle = true;
}

void stack_queue_repeat(struct stack_queue *queue, struct sample sample) {
    sample.stack = STACK_AS_BEFORE;
    stack_queue_add(queue, sample);
}

static void batch_free(struct stack_batch *batch) {
    vector_free(&batch->samples);
    vector_free(&batch->frames);
    vector_free(&batch->ends);
    vector_free(&batch->lessons);
}

void stack_queue_finish(struct stack_queue *queue) {
    stack_queue_advance(queue); // walks the last batch
    stack_queue_advance(queue); // hands it over
    stack_queue_pause(queue);
    if (queue->walker.running) {
        pthread_mutex_lock(&queue->lock);
        queue->closed = true;
        pthread_mutex_unlock(&queue->lock);
        pthread_cond_signal(&queue->changed);
        task_join(&queue->walker);
    }
    batch_free(&queue->filling);
    for (size_t i = 0; i < STACK_QUEUE_BATCHES; i++)
        batch_free(&queue->ring[i]);
}
