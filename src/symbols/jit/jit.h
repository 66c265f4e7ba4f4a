// Names for generated code, from perf maps and jitdump files. Call it from one thread.
#pragma once

#include "io/input.h"
#include "symbols/for_readers.h"
#include "symbols/jit/code_map.h"
#include "symbols/options.h"

struct jit;

// Loads the --jit-map files. Both options must outlive it.
struct jit *jit_new(const struct symbol_options *options, const struct input_options *input,
                    struct error *err);
void jit_drop(struct jit **jit); // *jit may be NULL

// Tells of a file that the process mapped. If it is a jitdump and can be found, it is used.
void jit_notice_mapping(struct jit *jit, struct profile *profile, uint32_t pid, const char *path);

// Whether code of this process can have different names at different times.
bool jit_is_timed(const struct jit *jit, uint32_t pid);

// For a reader that knows the time, in nanoseconds of the recording's clock. `frame` is unnamed,
// with an ADDRESS_ABSOLUTE in a jit_library. Fills in its site and flags, or returns false.
bool jit_name_frame_at(struct jit *jit, struct profile *profile, uint64_t time,
                       struct frame *frame);

// Names each remaining frame with an ADDRESS_ABSOLUTE that a map covers. For a jit_library it also
// looks for /tmp/perf-PID.map.
void jit_name_frames(struct jit *jit, struct profile *profile);

// What a map knows of a function that it named. Both live as long as the `jit`.
struct jit_code {
    const struct code_map *map;     // has the path, the ELF machine and the names of source files
    const struct code_piece *piece; // from a jitdump, has the machine code and the lines
};

// Both are NULL for a function that is in no map. Its `code_start` is the piece's start, or in
// a profile from samply its packed start.
struct jit_code jit_code_of(const struct jit *jit, const struct profile *profile,
                            function_id function);
