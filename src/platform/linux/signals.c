#include "platform/signals.h"

#include <signal.h>
#include <stdatomic.h>

enum origin { NOT_SENT, FROM_PROCESS, FROM_TERMINAL };

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static struct sigaction earlier[COUNT_OF(numbers)];
static atomic_int origins[NSIG];
static atomic_uint continuations;

static void on_continue(int number) {
    (void)number;
    continuations++;
}

static void on_signal(int number, siginfo_t *cause, void *context) {
    (void)context;
    origins[number] = cause->si_code == SI_KERNEL ? FROM_TERMINAL : FROM_PROCESS;
}

void signals_catch(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &earlier[i]) == 0 && earlier[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    signal(SIGCONT, on_continue);
}

static void mask_broken_pipe(int how) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    pthread_sigmask(how, &set, NULL);
}

void signals_defer_broken_pipe(void) {
    mask_broken_pipe(SIG_BLOCK);
}

void signals_restore(void) {
    mask_broken_pipe(SIG_UNBLOCK);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &earlier[i], NULL);
}

unsigned signals_continuations(void) {
    return continuations;
}

struct caught_signal signals_take(void) {
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        int number = numbers[i];
        int origin = atomic_exchange(&origins[number], NOT_SENT);
        if (origin != NOT_SENT)
            return (struct caught_signal){number, origin == FROM_TERMINAL,
                                          number != SIGUSR1 && number != SIGUSR2};
    }
    return (struct caught_signal){0};
}
