#include "platform/tracer.h"

#include "platform/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { EVENT_SHIFT = 16 };

static sigset_t child_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

int tracer_seize(uint32_t tid) {
    sigset_t wakes = child_signal();
    pthread_sigmask(SIG_BLOCK, &wakes, NULL);
    long follow =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    return ptrace(PTRACE_SEIZE, (pid_t)tid, NULL, follow) == 0 ? 0 : errno;
}

void tracer_interrupt(uint32_t tid) {
    ptrace(PTRACE_INTERRUPT, (pid_t)tid, NULL, NULL);
}

void tracer_resume(uint32_t tid) {
    ptrace(PTRACE_CONT, (pid_t)tid, NULL, NULL);
}

// False for a stop that is the program's own business, which is then dealt with.
static bool explain_stop(pid_t tid, int status, struct tracee_event *event) {
    int cause = status >> EVENT_SHIFT;
    if (!cause) {
        ptrace(PTRACE_CONT, tid, NULL, (long)WSTOPSIG(status));
        return false;
    }
    if (cause == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tid, NULL, NULL); // as after Ctrl-Z, it stays stopped until SIGCONT
        return false;
    }
    unsigned long other = 0;
    if (cause != PTRACE_EVENT_STOP)
        ptrace(PTRACE_GETEVENTMSG, tid, NULL, &other);
    event->other = (uint32_t)other;
    event->news = cause == PTRACE_EVENT_STOP   ? TRACEE_STOPPED
                  : cause == PTRACE_EVENT_EXEC ? TRACEE_EXECED
                                               : TRACEE_SPAWNED;
    return true;
}

bool tracer_next(struct process *root, struct tracee_event *event) {
    int status;
    struct rusage usage;
    for (pid_t tid; (tid = wait4(-1, &status, WNOHANG | __WALL | __WNOTHREAD, &usage)) > 0;) {
        *event = (struct tracee_event){.news = TRACEE_ENDED, .tid = (uint32_t)tid};
        if (!WIFSTOPPED(status) && event->tid == root->pid)
            process_note_end(root, status, &usage);
        if (!WIFSTOPPED(status) || explain_stop(tid, status, event))
            return true;
    }
    return false;
}

void tracer_sleep(uint64_t timeout) {
    sigset_t wakes = child_signal();
    struct timespec span = clock_span(timeout);
    sigtimedwait(&wakes, NULL, &span);
}
