// The instructions of one function, from binaries, a jitdump or an assembly dump, each with its
// source line. A zeroed listing is empty.
#pragma once

#include "symbols/binary.h"
#include "symbols/disasm/asm_dump.h"
#include "symbols/disasm/disassembler.h"
#include "symbols/jit/jit.h"

struct instruction {
    uint64_t address;
    uint32_t size;
    enum instruction_kind kind;
    const char *text;
    uint64_t target;         // of a direct call or jump; otherwise 0
    const char *target_name; // NULL unless the target is in another part, which has a name
    const char *part;        // the symbol around it; the same pointer throughout one run of code
    // In the function that was asked for: within an inlined callee, the line of the call.
    const char *file; // may be NULL
    uint32_t line;
    const char *inlined; // the callee that was inlined here, or NULL
    bool is_callers;     // it belongs only to a function that this one was inlined into
};

struct code_listing {
    VECTOR(struct instruction) instructions;
    struct arena text;
    uint64_t bytes_decoded;
};

// What one call added, by ascending address.
struct instruction_run {
    size_t first, count;
};

// The `value` of an extent: the function was inlined into this code, or this is its own code.
enum { EXTENT_HOSTS_FUNCTION, EXTENT_IS_FUNCTION };

struct native_code {
    struct binary *binary;   // must have an ELF file with code
    address_ranges extents;  // in any order, and may repeat
    const char *name, *file; // of the function; the file is "" if unknown
    enum lookup_depth depth;
};

// Also adds the function's cold parts and clones. An extent that cannot be read, or that would make
// the listing absurdly long, is left out.
struct instruction_run code_listing_add_native(struct code_listing *listing,
                                               struct disassembler *disassembler,
                                               struct native_code *code);
// The map must outlive the listing.
struct instruction_run code_listing_add_jitdump(struct code_listing *listing,
                                                struct disassembler *disassembler,
                                                struct jit_code code);
// `size` is the function's, which the dump does not give.
struct instruction_run code_listing_add_dump(struct code_listing *listing,
                                             const struct asm_dump *dump,
                                             const struct asm_function *function, uint64_t size);
void code_listing_free(struct code_listing *listing);

// The instruction that holds the address, or NULL.
struct instruction *code_listing_find(const struct code_listing *listing,
                                      struct instruction_run run, uint64_t address);
