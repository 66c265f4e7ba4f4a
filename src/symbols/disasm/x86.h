// What the disassembler must know of x86-64 beyond what Capstone gives.
#pragma once

#include "base/buffer.h"

// The size of the VEX or EVEX instruction that starts `code`, or 0 if there is none. Capstone lacks
// many of them, and skipping only one byte would garble the instructions that follow.
size_t x86_vector_size(struct text code);

// Appends Capstone's AT&T text for `code` as objdump spells it. Returns the target of a direct
// branch, or 0.
uint64_t x86_spell(struct text code, const char *mnemonic, const char *intel_mnemonic,
                   const char *operands, struct buffer *out);
