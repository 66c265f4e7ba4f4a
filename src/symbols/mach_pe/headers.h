// What profq reads for itself of the binaries of macOS and Windows: which build they are, and where
// they are loaded. Names come from llvm-symbolizer.
#pragma once

#include "symbols/find/object.h"

// Both return NULL for another format. Mach-O must be 64-bit, and may be universal.
struct object *mach_o_open(struct byte_source bytes);
struct object *pe_open(struct byte_source bytes);

// Adds the extent of each function, which even a stripped file has. Its value is its start.
void mach_o_add_function_ranges(const struct object *object, address_ranges *ranges);
