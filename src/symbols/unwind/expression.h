// Evaluates the DWARF expressions of call frame information.
#pragma once

#include "symbols/unwind/state.h"

#include <elfutils/libdw.h>

enum { UNWIND_OPS_MAX = 256 };

// The value on top of the stack at the end. `cfa` is what DW_OP_call_frame_cfa gives. False if the
// expression is unsound, runs too long, or needs a register or memory that was not recorded.
bool unwind_evaluate(const Dwarf_Op *ops, size_t count, struct unwind_state *state, uint64_t cfa,
                     uint64_t *result);
