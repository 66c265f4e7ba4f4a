// Samples on their way into the stack tree. Where a file lists whole stacks in no order, finding
// them in the tree takes as long as decoding them: batches are found, on a second thread where
// there is one, while later ones are decoded. Nothing else may use the tree meanwhile.
#pragma once

#include "base/workers.h"
#include "read/builder.h"
#include "read/known_chains.h"

// A chain that is to become known once its sample has a stack.
struct stack_lesson {
    uint64_t key;
    struct known_chain chain;
    size_t sample;
};

struct stack_batch {
    VECTOR(struct sample) samples;
    u32_vector frames;
    u64_vector ends; // of each sample's run of `frames`
    VECTOR(struct stack_lesson) lessons;
};

// Enough to ride out a while in which the second thread has no core.
enum { STACK_QUEUE_BATCHES = 6 };

// Zeroed but for its first three, it is empty.
struct stack_queue {
    struct builder *builder;
    struct known_chains *known; // only for stack_queue_teach
    // The second thread also hands the samples over, so only a paused queue lets the reader add or
    // look at any.
    bool adds_aside;

    struct stack_batch filling;
    stack_id last_stack; // that the builder was given
    bool is_idle;        // nothing was sent since the last pause
    struct task walker;

    // While the walker runs, the lock guards the three after it.
    pthread_cond_t changed;
    pthread_mutex_t lock;
    size_t sent, walked; // batches
    bool closed;
    struct stack_batch ring[STACK_QUEUE_BATCHES];
};

// The first batches are small, so that a short file has the help of the second thread too.
static inline bool stack_queue_is_full(const struct stack_queue *queue,
                                       const struct stack_batch *batch) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    enum { BATCH_SAMPLES = 2, BATCH_FRAMES = 64 }; // so that short inputs have several
#else
    enum { BATCH_SAMPLES = 4096, BATCH_FRAMES = 1 << 18 };
#endif
    enum { SMALL_BATCH_SAMPLES = 256, SMALL_BATCHES = 16, SMALL_LIMIT = 64 << 20 };
    return batch->samples.len == BATCH_SAMPLES || batch->frames.len >= BATCH_FRAMES ||
           (batch->samples.len == SMALL_BATCH_SAMPLES &&
            (queue->sent < SMALL_BATCHES || memory_limit() < SMALL_LIMIT));
}

// Where to append a sample's frames, root first, before adding it.
static inline u32_vector *stack_queue_frames(struct stack_queue *queue) {
    return &queue->filling.frames;
}

// Makes the chain of the next sample known, in time.
static inline void stack_queue_teach(struct stack_queue *queue, uint64_t key,
                                     struct known_chain chain) {
    VECTOR_PUSH(&queue->filling.lessons,
                (struct stack_lesson){key, chain, queue->filling.samples.len});
}

// Only for stack_queue_add.
void stack_queue_advance(struct stack_queue *queue);

// A sample without frames keeps the stack that it has.
static ALWAYS_INLINE void stack_queue_add(struct stack_queue *queue, struct sample sample) {
    struct stack_batch *batch = &queue->filling;
    VECTOR_PUSH(&batch->samples, sample);
    VECTOR_PUSH(&batch->ends, batch->frames.len);
    if (stack_queue_is_full(queue, batch))
        stack_queue_advance(queue);
}

// Adds a sample that has the stack of the one before, as for another weight.
void stack_queue_repeat(struct stack_queue *queue, struct sample sample);
// Leaves the tree to the caller until the next sample is added.
void stack_queue_pause(struct stack_queue *queue);
// Afterwards the builder has every sample, in order, and the queue is freed.
void stack_queue_finish(struct stack_queue *queue);
