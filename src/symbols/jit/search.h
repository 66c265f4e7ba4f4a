// Finding the maps that nobody named. These return NULL when there is none to use, and leave the
// reason in the JIT library's problem.
#pragma once

#include "model/profile.h"
#include "symbols/jit/code_map.h"
#include "symbols/options.h"

// /tmp/perf-PID.map, unless it seems to come from another process that had the same pid.
struct code_map *jit_search_perf_map(struct profile *profile, library_id library,
                                     const struct input_options *input);

// A jitdump that the library's process mapped: at `path`, beside the profile, or in a symbol path.
struct code_map *jit_search_dump(struct profile *profile, library_id library, const char *path,
                                 const struct symbol_options *options,
                                 const struct input_options *input);
