// jitdump files: generated code with its load times, machine code and source lines.
#pragma once

#include "symbols/jit/code_map.h"

// Leaves the input unread.
bool jitdump_sniff(struct input *in);

// For code_map_read. A last record that is cut off sets the map's `cut_short`.
bool jitdump_read(struct input *in, struct code_map *map);
