// llvm-symbolizer as a child process. It names addresses in Mach-O and PE files, and reads DWARF in
// a build without elfutils.
#pragma once

#include "symbols/find/object.h"
#include "symbols/lookup.h"

// One level of an answer, as LLVM spelled it. What it does not know is NULL or 0.
struct llvm_frame {
    const char *name, *file, *start_file; // these live as long as the lookup
    uint32_t line, start_line;
};

#define LLVM_NO_START UINT64_MAX

struct llvm_question {
    const char *path;         // of the file that it reads
    const char *shown_path;   // for messages
    const char *package;      // where to look for split DWARF, in place of .dwo files; may be NULL
    const char *architecture; // of a Mach-O file, else NULL
    bool demangles;           // only LLVM can do that for Microsoft's names
    struct code_site (*site_of)(struct arena *memory, struct llvm_frame frame);
    // Whether to believe an answer. `start` is where LLVM says that its function starts.
    bool (*accepts)(void *context, uint64_t address, uint64_t start, struct code_answer answer);
    void *context;
};

// Answers virtual addresses. On failure `problem` says why, unless it already holds something.
void llvm_symbolizer_ask(const struct llvm_question *question, struct code_lookup *lookup,
                         struct buffer *problem);

// The same for a Mach-O or PE file. LLVM names an address after any symbol before it, so a name
// without debug info must start where one of `functions` does, unless there are none.
void llvm_symbolizer_lookup(const struct object *object, const address_ranges *functions,
                            struct code_lookup *lookup, struct buffer *problem);
