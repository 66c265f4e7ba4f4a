// A way to watch a process and its descendants. All calls come from one thread.
#pragma once

#include "platform/launch.h"
#include "platform/proc.h"
#include "record/feed.h"

struct sampler_task {
    struct process *process; // if it is a child, it is held before its exec
    struct feed *feed;
    uint64_t interval; // nanoseconds of CPU time between samples
    unsigned at_once;
};

// What a sampler could not see.
struct sampler_gaps {
    bool kernel;      // time in the kernel gives no samples
    bool wait_stacks; // it cannot look at blocked threads
    uint64_t lost, throttled;
    uint64_t threads; // of an attached process's family, that could not be watched
};

struct sampler {
    struct sampler_gaps gaps; // `kernel` is known from the start, and the rest after `stop`
    // Sleeps for some milliseconds at most, gathers, and notes if the process has ended.
    void (*step)(struct sampler *sampler);
    void (*stop)(struct sampler *sampler); // after the last step; may be NULL
    void (*drop)(struct sampler *sampler);
};

// NULL sets `code` to an errno value.
struct sampler *perf_sampler_open(struct sampler_task task, int *code);
struct sampler *ptrace_sampler_open(struct sampler_task task, int *code);

// For the samplers.

// Has `watch` take each thread of the task's process and its descendants. It returns 0 or an errno
// value, as this does for the process itself.
typedef int thread_watcher(struct sampler *sampler, struct thread_ids thread);
int sampler_watch_family(struct sampler *sampler, const struct process *process,
                         thread_watcher *watch);
