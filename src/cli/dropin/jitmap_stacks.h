// Stacks whose JIT addresses are renamed as LLVMpipe's script renames them, with equal ones merged,
// and the weight that passes through each instruction.
#pragma once

#include "io/sink.h"
#include "select/subset.h"
#include "symbols/disasm/asm_dump.h"
#include "symbols/jit/code_map.h"

// All but the first two members start out zero.
struct mapped_stacks {
    const struct code_map *map;
    struct asm_dump *dump; // may be empty

    double_vector instruction_counts; // by the dump's instruction
    size_t reused_count;              // of addresses that several names cover

    // The rest is private.
    struct string_pool names;
    VECTOR(struct mapped_frame) frames; // counted from 1
    struct id_map seen_addresses;
    struct stack_tree tree; // whose frames are names
    VECTOR(struct mapped_step) path;
    VECTOR(struct mapped_line) lines; // in the order of their first appearance
    u32_vector line_of_stack;         // counted from 1
};

// Call one of these two, once. Folded frames that the map does not cover are kept byte for byte.
bool mapped_stacks_read_folded(struct mapped_stacks *stacks, struct input *in,
                               struct warnings *warnings);
void mapped_stacks_fold_subset(struct mapped_stacks *stacks, const struct subset *subset);

void mapped_stacks_write(const struct mapped_stacks *stacks, struct sink *out);
void mapped_stacks_write_listing(const struct mapped_stacks *stacks, struct sink *out);
void mapped_stacks_free(struct mapped_stacks *stacks);
