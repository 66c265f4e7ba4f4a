// The disassembly that LLVMpipe writes beside its perf map. A zeroed dump is empty.
#pragma once

#include "base/string_pool.h"
#include "io/input.h"
#include "io/skipped_lines.h"

struct asm_instruction {
    uint64_t offset; // from the start of its function
    struct text text;
};

// Names repeat between shader variants, so a function is its start and its name.
struct asm_function {
    uint64_t start;
    struct text name;
    size_t first, count; // a run of the dump's `instructions`, by offset
};

struct asm_dump {
    VECTOR(struct asm_function) functions; // in file order; one listed twice has its later code
    VECTOR(struct asm_instruction) instructions;
    struct skipped_lines skipped;

    // The rest is private.
    struct hash_index index;
    struct arena bytes;
};

// Fails if the file has lines, but no function. The dump must be freed either way.
bool asm_dump_read(struct input *in, struct asm_dump *dump);
void asm_dump_free(struct asm_dump *dump);

// Both return NULL if there is none. The instruction is the one that starts exactly at `address`.
const struct asm_function *asm_dump_function(struct asm_dump *dump, uint64_t start,
                                             struct text name);
const struct asm_instruction *asm_dump_instruction(const struct asm_dump *dump,
                                                   const struct asm_function *function,
                                                   uint64_t address);
