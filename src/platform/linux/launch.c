// A process's peak memory includes what it had before exec, which after a fork is all of its
// parent's. So a fresh, small profq stands between: it makes the process as its own sibling, and
// leaves.
#include "platform/launch.h"

#include "base/memory.h"
#include "platform/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Its arguments are this name, "GATE COUNT", that many variables, and the command. In its own
// environment, a variable such as LD_PRELOAD would act on it too.
static const char GO_BETWEEN[] = "profq: launching";
enum { GO = 1, GO_AND_DIE_WITH_PARENT, CANNOT_RUN = 127, KIBIBYTE = 1024 };

static void tell(int gate, int number) {
    send(gate, &number, sizeof number, MSG_NOSIGNAL);
}

// 0 once the other side has closed the gate.
static int hear(int gate) {
    int number;
    return TEMP_FAILURE_RETRY(recv(gate, &number, sizeof number, 0)) == sizeof number ? number : 0;
}

void launch_serve(int argc, char **argv) {
    if (argc < 3 || strcmp(argv[0], GO_BETWEEN) != 0)
        return;
    char *count;
    int gate = (int)strtol(argv[1], &count, 10);
    long pid = syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (pid) {
        tell(gate, pid < 0 ? -errno : (int)pid);
        _exit(0);
    }
    fcntl(gate, F_SETFD, FD_CLOEXEC);
    char **words = argv + 2;
    for (long left = strtol(count, NULL, 10); left > 0; left--)
        putenv(*words++);
    int order = hear(gate);
    if (order == GO_AND_DIE_WITH_PARENT)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (order)
        execvp(words[0], words);
    tell(gate, errno);
    _exit(CANNOT_RUN);
}

static bool plan_streams(posix_spawn_file_actions_t *actions,
                         const struct launch_command *command) {
    const int streams[] = {command->input, command->output, command->errors};
    int failed = posix_spawn_file_actions_init(actions);
    for (int fd = 0; fd < (int)COUNT_OF(streams); fd++) {
        if (streams[fd] == STREAM_NULL)
            failed |= posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
        else if (streams[fd] != STREAM_SHARED)
            failed |= posix_spawn_file_actions_adddup2(actions, streams[fd], fd);
    }
    return !failed;
}

// Undoes what profq did to its own signals.
static bool plan_signals(posix_spawnattr_t *attributes) {
    sigset_t blocked, restored;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigdelset(&blocked, SIGCHLD);
    sigemptyset(&restored);
    sigaddset(&restored, SIGXFSZ);
    return !posix_spawnattr_init(attributes) && !posix_spawnattr_setsigmask(attributes, &blocked) &&
           !posix_spawnattr_setsigdefault(attributes, &restored) &&
           !posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

// A chroot may have no /proc.
static const char *own_program(void) {
    static const char link[] = "/proc/self/exe";
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return access(link, F_OK) == 0 ? link : (const char *)getauxval(AT_EXECFN);
}

// It gets `its_end` under the number `gate`. Before glibc 2.29, a descriptor that was copied to its
// own number would still close at exec.
static int run_go_between(const struct launch_command *command, int its_end, int gate) {
    char numbers[sizeof "2147483647 18446744073709551615"];
    snprintf(numbers, sizeof numbers, "%d %zu", gate, command->environment.len);
    SCOPED(vector_free) string_vector words = {0};
    VECTOR_PUSH(&words, GO_BETWEEN);
    VECTOR_PUSH(&words, numbers);
    VECTOR_EACH (variable, &command->environment) {
        VECTOR_PUSH(&words, *variable);
    }
    for (size_t i = 0; VECTOR_LAST(&words); i++)
        VECTOR_PUSH(&words, command->arguments[i]);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (!plan_streams(&actions, command) || !plan_signals(&attributes) ||
        posix_spawn_file_actions_adddup2(&actions, its_end, gate))
        memory_exhausted();
    pid_t pid;
    int code =
        posix_spawn(&pid, own_program(), &actions, &attributes, (void *)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (!code)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return code;
}

void process_adopt(struct process *process, uint32_t pid) {
    *process = (struct process){
        .pid = pid, .gate = -1, .end_notice = (int)syscall(SYS_pidfd_open, (pid_t)pid, 0)};
}

static int place(const struct process *process, const struct launch_command *command) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(command->cpu, &cpus);
    bool placed =
        (!command->own_group || setpgid((pid_t)process->pid, 0) == 0) &&
        (!command->is_pinned || sched_setaffinity((pid_t)process->pid, sizeof cpus, &cpus) == 0);
    return placed ? 0 : errno;
}

// SIGCHLD is kept pending for a tracer to wait for. If it were ignored, so would exit codes be.
static void keep_child_signals(void) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child, NULL);
    signal(SIGCHLD, SIG_DFL);
}

int launch_hold(struct process *process, const struct launch_command *command) {
    int gates[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gates) != 0)
        return errno;
    keep_child_signals();
    int code = run_go_between(command, gates[1], gates[0]);
    close(gates[1]);
    int pid = code ? -code : hear(gates[0]);
    if (pid <= 0) {
        close(gates[0]);
        return pid ? -pid : ECHILD;
    }
    process_adopt(process, (uint32_t)pid);
    process->is_child = true;
    process->own_group = command->own_group;
    process->gate = gates[0];
    return place(process, command);
}

int launch_release(struct process *process) {
    tell(process->gate, process->own_group ? GO_AND_DIE_WITH_PARENT : GO);
    int code = hear(process->gate);
    close(process->gate);
    process->gate = -1;
    return code;
}

static uint64_t nanoseconds_of(struct timeval time) {
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND +
           (uint64_t)time.tv_usec * NANOSECONDS_PER_MICROSECOND;
}

void process_note_end(struct process *process, int status, const struct rusage *usage) {
    process->has_ended = true;
    process->ended_at = clock_now();
    if (process->is_child)
        process->end = (struct process_end){.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                                            .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                                            .user_time = nanoseconds_of(usage->ru_utime),
                                            .system_time = nanoseconds_of(usage->ru_stime),
                                            .peak_memory = (uint64_t)usage->ru_maxrss * KIBIBYTE};
}

// Before Linux 5.3 there is no descriptor to wake on, so the end is seen only at the timeout.
void process_await(struct process *process, uint64_t timeout) {
    struct pollfd notice = {process->end_notice, POLLIN, 0};
    struct timespec span = clock_span(timeout);
    bool is_noticed = ppoll(&notice, 1, &span, NULL) > 0;
    if (!is_noticed && process->end_notice >= 0)
        return;
    pid_t pid = (pid_t)process->pid;
    int status = 0;
    struct rusage usage = {0};
    if (process->is_child ? wait4(pid, &status, WNOHANG, &usage) == pid && !WIFSTOPPED(status)
                          : is_noticed || (kill(pid, 0) != 0 && errno == ESRCH))
        process_note_end(process, status, &usage);
}

bool process_wants_terminal(const struct process *process) {
    siginfo_t stop = {0};
    waitid(P_PID, process->pid, &stop, WSTOPPED | WNOHANG | WNOWAIT);
    return stop.si_code == CLD_STOPPED && (stop.si_status == SIGTTIN || stop.si_status == SIGTTOU);
}

void process_signal(const struct process *process, int number) {
    kill(process->own_group ? -(pid_t)process->pid : (pid_t)process->pid, number);
}

void process_close(struct process *process) {
    if (!process->pid)
        return;
    if (!process->has_ended && (process->gate >= 0 || process->own_group)) {
        process_signal(process, SIGKILL);
        kill((pid_t)process->pid, SIGKILL); // it may have left its group
        for (int status; waitpid((pid_t)process->pid, &status, 0) > 0 && WIFSTOPPED(status);)
            continue;
    }
    if (process->own_group) // descendants that outlived it may have been stopped as it ended
        process_signal(process, SIGCONT);
    if (process->gate >= 0)
        close(process->gate);
    if (process->end_notice >= 0)
        close(process->end_notice);
    process->pid = 0;
}
