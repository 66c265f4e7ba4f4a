// Catching the signals that would end profq while it runs a program, so that it can finish first.
#pragma once

#include "base/common.h"

struct caught_signal {
    int number;         // 0 if none has come
    bool from_terminal; // so every process in profq's group has it too
    bool asks_to_end;   // any but SIGUSR1 and SIGUSR2
};

// Those that are ignored stay so.
void signals_catch(void);
// Until signals_restore, a write of this thread to a closed pipe only fails.
void signals_defer_broken_pipe(void);
void signals_restore(void);
// How often profq has gone on after a stop, as by Ctrl-Z, since signals_catch.
unsigned signals_continuations(void);
// Each is given once.
struct caught_signal signals_take(void);
