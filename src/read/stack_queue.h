// Samples on their way into the stack tree. Where a file lists whole stacks in no order, finding
// them in the tree takes as long as decoding them: one batch is found, on a second thread where
// there is one, while the next is decoded. Nothing else may use the tree meanwhile.
#pragma once

#include "base/workers.h"
#include "read/builder.h"

struct stack_batch {
    VECTOR(struct sample) samples;
    u32_vector frames;
    u64_vector ends; // of each sample's run of `frames`
};

// Zeroed but for `builder`, it is empty.
struct stack_queue {
    struct builder *builder;
    struct stack_batch filling, walking;
    struct task walker;
    stack_id last_stack; // that the builder was given
};

// Where to append a sample's frames, root first, before adding it.
static inline u32_vector *stack_queue_frames(struct stack_queue *queue) {
    return &queue->filling.frames;
}

void stack_queue_add(struct stack_queue *queue, struct sample sample);
// Adds a sample that has the stack of the one before, as for another weight.
void stack_queue_repeat(struct stack_queue *queue, struct sample sample);
// Leaves the tree to the caller until the next sample is added.
static inline void stack_queue_pause(struct stack_queue *queue) {
    task_join(&queue->walker);
}
// Afterwards the builder has every sample, in order, and the queue is freed.
void stack_queue_finish(struct stack_queue *queue);
