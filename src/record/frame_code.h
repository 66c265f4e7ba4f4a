// What the code around a frame says, where unwind tables do not.
#pragma once

#include "symbols/naming.h"

// The bytes that an x86-64 function sets aside on entry, after it has saved registers. 0 if that is
// not plain to see.
uint32_t frame_code_local_bytes(struct naming *naming, const struct profile *profile,
                                frame_id frame);

enum stack_start {
    START_NONE,
    START_LOADER, // the dynamic linker, before the program's own entry
    START_GO,     // of a goroutine, or of one of the runtime's own stacks
};

// Unwinding cannot tell these from code that lacks its tables. The loader's is only a guess, for a
// frame that unwinding could not leave.
enum stack_start frame_code_start(struct naming *naming, const struct profile *profile,
                                  frame_id frame);
