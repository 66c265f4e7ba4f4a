// Stacks whose JIT addresses are renamed as LLVMpipe's script renames them, with equal ones merged,
// and the weight that passes through each instruction.
#pragma once

#include "select/subset.h"
#include "symbols/disasm/asm_dump.h"
#include "symbols/jit/code_map.h"

struct mapped_line {
    stack_id stack;
    double count;
};

// All but the first two members start out zero.
struct mapped_stacks {
    const struct code_map *map;
    struct asm_dump *dump; // may be empty

    struct string_pool names;
    struct stack_tree tree;           // its frames are ids in `names`
    VECTOR(struct mapped_line) lines; // in the order of their first appearance
    double_vector instruction_counts; // by the dump's instruction
    size_t reused_count;              // of addresses that several names cover

    // The rest is private.
    VECTOR(struct mapped_frame) frames; // counted from 1
    struct id_map seen_addresses;
    VECTOR(struct mapped_step) path;
    u32_vector line_of_stack; // counted from 1
};

// Call one of these two, once. Folded frames that the map does not cover are kept byte for byte.
bool mapped_stacks_read_folded(struct mapped_stacks *stacks, struct input *in,
                               struct warnings *warnings);
void mapped_stacks_fold_subset(struct mapped_stacks *stacks, const struct subset *subset);

void mapped_stacks_free(struct mapped_stacks *stacks);
