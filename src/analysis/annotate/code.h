// A function's weight by machine instruction.
#pragma once

#include "analysis/annotate/annotation.h"
#include "symbols/disasm/code_listing.h"
#include "symbols/naming.h"

struct annotated_instruction {
    const struct instruction *code;
    double self, total; // self leaves out what an inlined callee ran, just as the function's does
    struct text source; // of its line; `data` is NULL if unknown
    bool follows_gap;   // instructions of another function lie before it, in the same part
    bool is_beyond_top; // it has weight, but is not among the heaviest
};

// The self weights, with `unplaced_self`, add up to the function's. So do the totals, unless
// recursion puts a sample under several instructions.
struct code_annotation {
    VECTOR(struct annotated_instruction) instructions; // none if no code was found
    double unplaced_self, unplaced_total;              // of frames whose instruction is unknown
    struct code_listing listing;
};

struct code_sources {
    struct naming *naming; // the one that named the profile
    const char *asm_dump;  // --asm-dump, or NULL
};

// Reads sources through `annotation`, and adds to its warnings; it and the naming must outlive the
// result. Fails if Capstone is needed but missing, or the dump cannot be read. `code` starts
// zeroed, and must be freed either way.
bool code_annotation_compute(struct code_annotation *code, struct annotation *annotation,
                             const struct subset *subset, struct code_sources sources,
                             struct error *err);
void code_annotation_free(struct code_annotation *code);

// Marks all but the `top` heaviest instructions, by total; 0 marks none.
void code_annotation_keep_top(struct code_annotation *code, size_t top);
