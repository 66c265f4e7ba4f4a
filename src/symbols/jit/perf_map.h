// perf maps: a line of `START SIZE name` for each piece of generated code.
#pragma once

#include "symbols/for_readers.h"
#include "symbols/jit/code_map.h"

// For code_map_read. Fails if the file has lines, but none that is readable.
bool perf_map_read(struct input *in, struct code_map *map);
