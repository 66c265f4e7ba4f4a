// Looking at another process, through /proc and its memory. Nothing here stops or wakes it.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "platform/observation.h"
#include "platform/registers.h"

#include <unistd.h>

typedef VECTOR(struct thread_ids) thread_vector;

// The process that a thread belongs to; 0 if there is no such thread.
uint32_t proc_process_of(uint32_t tid);

// A chroot may have no /proc.
static inline bool proc_is_mounted(void) {
    return proc_process_of((uint32_t)getpid()) != 0;
}

void proc_list_threads(uint32_t pid, thread_vector *threads);
// Appends the threads of the process and of its descendants, the process's own first. profq itself
// is left out.
void proc_list_family(uint32_t pid, thread_vector *threads);

// Appends the thread's name. False if it has gone.
bool proc_name(struct thread_ids thread, struct buffer *name);
// Appends the process's working folder. False if it cannot be read.
bool proc_folder(uint32_t pid, struct buffer *path);
// Tells of each mapping of code, as a SEEN_MAPPING at `time`.
void proc_list_code(struct thread_ids thread, uint64_t time, observer *observe, void *context);

enum proc_state { PROC_GONE, PROC_RUNNABLE, PROC_BLOCKED };
enum proc_state proc_state(struct thread_ids thread);

struct proc_usage {
    uint64_t cpu;   // nanoseconds, which lag while the thread is on a CPU
    uint64_t turns; // how often it was given a CPU
};
// Zeros if the kernel does not count them.
struct proc_usage proc_usage(struct thread_ids thread);

// Where a thread is, with the room that an observation of it points into.
struct snapshot {
    struct registers registers;
    char stack[OBSERVED_STACK_BYTES_MAX];
};

// Sets the stack pointer and the program counter, which is all that the kernel shows. Returns 0,
// EAGAIN if the thread is not blocked, or another errno value.
int proc_blocked_registers(struct thread_ids thread, struct registers *registers);
// Copies the stack that the snapshot's registers point at, and gives both to `seen`.
void proc_copy_stack(struct snapshot *snapshot, struct observation *seen);

// A number under /proc/sys, such as "kernel/perf_event_paranoid".
long proc_setting(const char *name, long if_absent);
// Appends the name of a symbol near the start of the running kernel's code, and returns its
// address. 0 if this user may not know it.
uint64_t proc_kernel_anchor(struct buffer *symbol);
