// What the name of a function in a kernel, a C library or a runtime tells of why a thread waits.
#pragma once

#include "base/text.h"

enum waiting_trait {
    WAITS_PARKED = 1 << 0,       // sleeps, polls or waits for a signal, and reads no data
    WAITS_FOR_SIGNAL = 1 << 1,   // of those, on a condition variable
    WAITS_FOR_LOCK = 1 << 2,     // whatever that does further in
    WAITS_FOR_THREAD = 1 << 3,   // until it ends
    WAITS_FOR_CHILD = 1 << 4,    // a process, likewise
    WAITS_FOR_WORK = 1 << 5,     // in a known pool or event loop
    WAITS_AS_IDLE_TASK = 1 << 6, // stands for a CPU or a thread with nothing to do
    SERVES_INTERRUPT = 1 << 7,   // real work, even on the idle task
    STARTS_THREAD = 1 << 8,
};

// Bits of enum waiting_trait. `file` may be empty.
unsigned waiting_traits(struct text name, struct text file);
