// Threads. Where one cannot be started the work runs on the caller's, so nothing here fails.
#pragma once

#include "base/common.h"

#include <pthread.h>

// Calls `work` for each item below `count`, on up to `jobs` threads of which the caller is one,
// and returns when all are done. Items are started in order. `worker` is below `jobs`, and no two
// calls with the same `worker` overlap.
typedef void worker_function(void *context, size_t item, unsigned worker);
void workers_run(unsigned jobs, size_t count, worker_function *work, void *context);

// One piece of background work. A zeroed task counts as finished.
struct task {
    void (*work)(void *context);
    void *context;
    pthread_t thread;
    bool running;
};

// False, with nothing done, when no thread can be had. The task must not move until it is joined.
bool task_start(struct task *task, void (*work)(void *context), void *context);
// Waits for the task to end. Once that has returned, any thread may safely call it again.
void task_join(struct task *task);
