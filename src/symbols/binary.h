// One build of a library, with all that its files say about its addresses.
#pragma once

#include "io/input.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/symbols.h"
#include "symbols/find/locate.h"

#include <pthread.h>

enum lookup_depth {
    LOOKUP_SYMBOLS, // the symbol table's name; DWARF is opened only if that is missing or shared
    LOOKUP_LINES,   // the same names, with the sites that DWARF gives
    LOOKUP_INLINED, // names and sites from DWARF
};

struct binary {
    struct object_set files; // at least one of code, symbols and debug
    const struct input_options *input;
    // Of the lookups so far: the file that gave lines, if any did, and the first damage found.
    const struct object *lines_from;
    struct buffer problem;

    // The rest is private.
    pthread_mutex_t loading;
    bool has_loaded_symbols, has_loaded_dwarf, has_loaded_extents;
    struct symbol_table symbols, stubs;
    struct debug_info *dwarf;
    address_ranges extents;
};

struct binary *binary_new(struct object_set files, const struct input_options *input);
void binary_drop(struct binary **binary); // *binary may be NULL

// The file that its symbol table comes from.
const struct object *binary_symbols_file(const struct binary *binary);

// Does ahead of time the reading that a lookup needs. Only this function may be called on any
// thread; it returns when the reading is done, whichever thread did it.
void binary_load(struct binary *binary, enum lookup_depth depth);

// Turns a frame's address into a virtual address of the binary. False if it is not in the binary.
bool binary_virtual_address(const struct binary *binary, enum address_kind kind, uint64_t *address);

// Fills in the lookup's answers. Its addresses are virtual.
void binary_lookup(struct binary *binary, struct code_lookup *lookup, enum lookup_depth depth);
// Likewise, but answers with placeholders, such as "fun_947a0", for functions that have no name.
void binary_lookup_extents(struct binary *binary, struct code_lookup *lookup);

// The run of code around a virtual address: its symbol's, else its unwind entry's. Empty if neither
// is known.
struct address_range binary_function_extent(struct binary *binary, uint64_t address);

// Appends the symbol at a virtual address as objdump would, such as "main+0x1c", or nothing.
void binary_describe_address(struct binary *binary, uint64_t address, struct buffer *out);

// The extents, by ascending start, of the symbols that are named like those of `extents` but for a
// compiler's suffix: cold parts and clones. The caller frees them.
address_ranges binary_related_extents(struct binary *binary, const address_ranges *extents);
