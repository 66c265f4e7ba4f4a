// Finds the callers in a copy of a stack, by the call frame information of each binary, and by
// frame pointers where there is none. Call it from one thread.
#pragma once

#include "symbols/unwind/state.h"

struct symbolizer;
struct unwinder;

// False in a build without elfutils, which follows frame pointers alone.
extern const bool unwind_reads_tables;

// Both must outlive it.
struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct profile *profile);
void unwinder_drop(struct unwinder **unwinder); // *unwinder may be NULL

// False if the program counter or the stack pointer is not among the registers.
bool unwind_begin(struct unwind_state *state);

enum unwind_result {
    UNWIND_STEPPED,
    UNWIND_OUTERMOST,    // there is no caller
    UNWIND_OUT_OF_STACK, // the caller lies beyond the copy
    UNWIND_LOST,
};

// Turns `state` into the caller's. `frame` is the profile's frame for its unwind_address.
enum unwind_result unwinder_step(struct unwinder *unwinder, frame_id frame,
                                 struct unwind_state *state);
