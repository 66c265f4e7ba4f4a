// What the reader and the writer of JSON Lines share. docs/sql.md describes the record.
#pragma once

#include "model/firefox_extension.h"

// By enum cpu_state.
static const char *const jsonl_states[] = {"", "running", "waiting"};

// A frame's `kind`, and the flag that each stands for.
static const char *const jsonl_code_kinds[] = {"", "kernel", "jit"};
static const uint16_t jsonl_code_flags[] = {0, FRAME_KERNEL, FRAME_JIT};

// A `variant` is LINE[:COLUMN][@[ADDRESS]]. Without the mark it is where the function starts, which
// parts it only from namesakes that start elsewhere. With it, the function is `by_position`.
#define JSONL_POSITION_MARK '@'
