#include "cli/faults.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/rescue.h"
#include "model/numbers.h"
#include "platform/host.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// Written ahead of time, since there will be no memory to write it with.
static char over_limit_message[160];
static char failure_message[160] = "profq: out of memory\n";

static _Noreturn void end_with(enum status status, const char *message) {
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending))
        pause(); // another thread is already at it
    rescue_run();
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit((int)status);
}

static void on_exhaustion(bool over_limit) {
    end_with(STATUS_NO_RESOURCE, over_limit ? over_limit_message : failure_message);
}

// libdw uses some blocks without checking that it got them, and asserts that it got others.
static bool follows_failed_allocation(int number, const siginfo_t *cause) {
    enum { NEAR_NULL_BYTES = 64 * 1024 };
    bool used_null = number == SIGSEGV && cause->si_code == SEGV_MAPERR &&
                     (uintptr_t)cause->si_addr < NEAR_NULL_BYTES;
    bool aborted = number == SIGABRT && cause->si_pid == getpid();
    return (used_null || aborted) && memory_failed_in_library();
}

static void on_signal(int number, siginfo_t *cause, void *context) {
    (void)context;
    if (follows_failed_allocation(number, cause))
        on_exhaustion(false);
    rescue_run();
    signal(number, SIG_DFL);
    raise(number); // which tells the shell why profq ended
}

void faults_limit_memory(uint64_t max_memory) {
    uint64_t limit = max_memory ? max_memory : host_memory() / 4 * 3;
    snprintf(over_limit_message, sizeof over_limit_message,
             "profq: needs more than the memory limit of %s; raise it with --max-memory SIZE\n",
             number_weight((double)limit, UNIT_BYTES).text);
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        snprintf(failure_message, sizeof failure_message,
                 "profq: out of memory under the system's limit of %s; raise it with ulimit -v\n",
                 number_weight((double)space.rlim_cur, UNIT_BYTES).text);
    memory_configure(limit, on_exhaustion);
}

void faults_install(void) {
    memory_configure(0, on_exhaustion);
    static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                         SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU,
                                         SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
        struct sigaction inherited;
        if (sigaction(ending_signals[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); // a write past the file size limit then fails like one to a full disk
}
