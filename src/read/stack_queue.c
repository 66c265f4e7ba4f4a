#include "read/stack_queue.h"

// Each step down the tree misses the cache, so this many stacks take turns and their waits overlap.
enum { WALKS_AT_ONCE = 16 };
enum { BATCH_SAMPLES = 4096, BATCH_FRAMES = 1 << 18 };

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

static void walk_batch(void *context) {
    const struct stack_queue *queue = context;
    // Copies, because the originals share cache lines with what the decoding thread writes.
    const struct stack_batch batch = queue->walking;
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
}

static bool is_full(const struct stack_batch *batch) {
    return batch->samples.len == BATCH_SAMPLES || batch->frames.len >= BATCH_FRAMES;
}

static void advance(struct stack_queue *queue) {
    task_join(&queue->walker);
    struct stack_batch walked = queue->walking;
    queue->walking = queue->filling;
    bool worth_a_thread = queue->builder->options->input.jobs > 1 && is_full(&queue->walking);
    if (!worth_a_thread || !task_start(&queue->walker, walk_batch, queue))
        walk_batch(queue);
    VECTOR_EACH (sample, &walked.samples) {
        sample->stack = sample->stack == STACK_AS_BEFORE ? queue->last_stack : sample->stack;
        queue->last_stack = sample->stack;
        builder_add(queue->builder, sample);
    }
    walked.samples.len = walked.frames.len = walked.ends.len = 0;
    queue->filling = walked;
}

void stack_queue_add(struct stack_queue *queue, struct sample sample) {
    struct stack_batch *batch = &queue->filling;
    VECTOR_PUSH(&batch->samples, sample);
    VECTOR_PUSH(&batch->ends, batch->frames.len);
    if (is_full(batch))
        advance(queue);
}

void stack_queue_repeat(struct stack_queue *queue, struct sample sample) {
    sample.stack = STACK_AS_BEFORE;
    stack_queue_add(queue, sample);
}

static void batch_free(struct stack_batch *batch) {
    vector_free(&batch->samples);
    vector_free(&batch->frames);
    vector_free(&batch->ends);
}

void stack_queue_finish(struct stack_queue *queue) {
    advance(queue); // walks the last batch
    advance(queue); // hands it over
    batch_free(&queue->filling);
    batch_free(&queue->walking);
}
