// A thread's registers on this machine's processor, from each of the kernel's layouts.
#pragma once

#include "base/text.h"

// They have their DWARF numbers, and the program counter comes after them all.
enum { REGISTER_PC = 32, REGISTER_COUNT };
#ifdef __aarch64__
enum { REGISTER_FRAME = 29, REGISTER_STACK = 31 };
#else
enum { REGISTER_FRAME = 6, REGISTER_STACK = 7 };
#endif

struct registers {
    uint64_t values[REGISTER_COUNT];
    uint64_t known; // a bit for each
};

static inline void registers_set(struct registers *registers, unsigned number, uint64_t value) {
    registers->values[number] = value;
    registers->known |= (uint64_t)1 << number;
}

// As uname spells it; NULL if profq cannot record on this processor.
const char *registers_architecture(void);
// What to ask perf_event_open for.
uint64_t registers_perf_mask(void);
// `words` has one for each bit of that mask.
struct registers registers_from_perf(struct text words);
// Of a tracee that is stopped. False if it has gone.
bool registers_of_tracee(uint32_t tid, struct registers *registers);
