#include "base/workers.h"

#include "base/memory.h"

#include <stdatomic.h>

// What Linux gives. macOS gives a sixteenth, and the demangler keeps a name's parts on the stack.
enum { STACK_BYTES = 8 << 20 };

static void *run_task(void *argument) {
    struct task *task = argument;
    task->work(task->context);
    return NULL;
}

bool task_start(struct task *task, void (*work)(void *context), void *context) {
    task->work = work;
    task->context = context;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    task->running = pthread_create(&task->thread, &attributes, run_task, task) == 0;
    pthread_attr_destroy(&attributes);
    return task->running;
}

void task_join(struct task *task) {
    if (!task->running)
        return;
    pthread_join(task->thread, NULL);
    task->running = false;
}

struct batch {
    worker_function *work;
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct task task;
    struct batch *batch;
    unsigned number;
};

static void take_items(void *context) {
    const struct worker *worker = context;
    struct batch *batch = worker->batch;
    for (size_t item; (item = atomic_fetch_add(&batch->next, 1)) < batch->count;)
        batch->work(batch->context, item, worker->number);
}

void workers_run(unsigned jobs, size_t count, worker_function *work, void *context) {
    struct batch batch = {.work = work, .context = context, .count = count};
    unsigned worker_count = (unsigned)MAX(MIN(jobs, count), 1);
    OWNED struct worker *workers = NEW_ZEROED(struct worker, worker_count);
    for (unsigned i = 0; i < worker_count; i++) {
        workers[i] = (struct worker){.batch = &batch, .number = i};
        if (i > 0)
            task_start(&workers[i].task, take_items, &workers[i]);
    }
    take_items(&workers[0]);
    for (unsigned i = 1; i < worker_count; i++)
        task_join(&workers[i].task);
}
