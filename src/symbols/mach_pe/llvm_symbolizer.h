// Names in Mach-O and PE files, from llvm-symbolizer as a child process.
#pragma once

#include "io/input.h"
#include "symbols/find/object.h"
#include "symbols/lookup.h"

// Answers virtual addresses. LLVM names an address after any symbol before it, so a name without
// debug info must start where one of `functions` does, unless there are none. On failure `problem`
// says why.
void llvm_symbolizer_lookup(const struct object *object, const address_ranges *functions,
                            const struct input_options *input, struct code_lookup *lookup,
                            struct buffer *problem);
