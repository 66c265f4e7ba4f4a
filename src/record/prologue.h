// What the first instructions of a function say about its frame.
#pragma once

#include "symbols/naming.h"

// The bytes that the x86-64 function around `frame` sets aside on entry, after it has saved
// registers. 0 if that is not plain to see.
uint32_t prologue_local_bytes(struct naming *naming, const struct profile *profile, frame_id frame);
