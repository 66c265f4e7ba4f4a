// The kernel's list of its symbols, as in /proc/kallsyms.
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "io/input.h"

struct kernel_symbol {
    uint64_t address;
    const char *name;
    const char *module; // NULL in the kernel itself; shared by neighbours in one module
    bool is_code;
};

// A zeroed table is empty.
struct kallsyms {
    VECTOR(struct kernel_symbol) symbols; // by address
    struct arena names;
    bool hidden; // every address is 0, as the kernel shows them to users without the privilege
};

// Fails on a line that is no symbol.
bool kallsyms_read(struct kallsyms *table, struct input *in);
void kallsyms_free(struct kallsyms *table);

// The function that holds the address, or NULL.
const struct kernel_symbol *kallsyms_find(const struct kallsyms *table, uint64_t address);
// Of a symbol outside any module; 0 if there is none.
uint64_t kallsyms_address_of(const struct kallsyms *table, const char *name);
