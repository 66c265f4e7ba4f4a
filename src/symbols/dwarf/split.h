// Split DWARF: the binary has a skeleton of each unit, and the rest is in a .dwo file.
#pragma once

#include "symbols/dwarf/unit.h"

// Looks beside the binary and then in the unit's folder, and loads what it finds into a zeroed
// file, which the caller frees in any case. NULL if there is no unit of the same build.
const struct dwarf_unit *split_unit_load(struct dwarf_file *file, const char *binary,
                                         const struct dwarf_unit *skeleton);
