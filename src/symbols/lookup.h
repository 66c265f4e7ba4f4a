// The question that every source of native names is asked, and the form of its answers.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

struct code_function {
    const char *name; // demangled
    const char *file; // where it is defined; may be NULL
    uint32_t line;
    bool has_linkage_name; // if not, the name may lack its scope and arguments
    bool has_public_alias; // the name is internal to a C library
    bool is_local_method;  // of a lambda or another class that the name leaves out
    bool may_be_overload;  // of C++, where the name leaves out its arguments
    bool is_also_inlined;  // somewhere in its unit
    bool is_placeholder;   // only its extent is known
};

// A place in the source: where execution was, or where a call was inlined.
struct code_site {
    const struct code_function *function; // unused in the outermost site
    const char *file;                     // may be NULL
    uint32_t line;
    const struct code_site *caller; // NULL in the outermost site
};

struct code_answer {
    const struct code_function *function; // the one that was not inlined; NULL if none was found
    const struct code_site *innermost;    // NULL without line information
    bool is_partial; // the binary's DWARF is missing or damaged here, so inlined calls may be too
};

enum { LOOKUP_WORKERS_MAX = 16, INLINE_DEPTH_MAX = 1000 };

// Start with a zeroed one, add the addresses in ascending order, and ask one source.
struct code_lookup {
    u64_vector addresses;
    VECTOR(struct code_answer) answers;      // one for each address
    struct arena memory[LOOKUP_WORKERS_MAX]; // what the answers point to; one for each thread
};

void code_lookup_add(struct code_lookup *lookup, uint64_t address);
void code_lookup_free(struct code_lookup *lookup);

// Both copy their argument into the arena. The function's name is made by demangling `symbol`.
struct code_function *code_function_new(struct arena *memory, struct text symbol);
const struct code_site *code_site_new(struct arena *memory, struct code_site site);
