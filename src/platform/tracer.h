// ptrace. The thread that seizes a tracee must make every other call, and its end sets them free.
#pragma once

#include "platform/launch.h"

enum tracee_news {
    TRACEE_STOPPED, // by tracer_interrupt, or because it is new
    TRACEE_SPAWNED, // the thread or process `other`, which is traced too
    TRACEE_EXECED,  // `other` is the id that it had before
    TRACEE_ENDED,
};

struct tracee_event {
    enum tracee_news news;
    uint32_t tid, other;
};

// Traces the thread without stopping it. Returns 0 or an errno value.
int tracer_seize(uint32_t tid);
// Asks a tracee to stop, which tracer_next will tell of.
void tracer_interrupt(uint32_t tid);
// False if nothing has happened. Signals are passed on, and the end of `root` is noted in it. A
// tracee that has not ended stays stopped until tracer_resume.
bool tracer_next(struct process *root, struct tracee_event *event);
void tracer_resume(uint32_t tid);
// Until something may have happened, or for `timeout` nanoseconds.
void tracer_sleep(uint64_t timeout);
