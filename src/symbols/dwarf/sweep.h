// Answers all the addresses of one unit in a single pass over its entries.
#pragma once

#include "symbols/dwarf/reader.h"

// The addresses ascend, and each has a zeroed answer. False if the unit is damaged, in which case
// some answers may be missing.
bool dwarf_sweep_unit(struct dwarf_reader *reader, const struct dwarf_unit *unit,
                      const uint64_t *addresses, size_t count, struct code_answer *answers);
