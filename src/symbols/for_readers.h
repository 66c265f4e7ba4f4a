// All that readers may ask of symbols. Most frames are named after reading; these questions cannot
// wait, since their answers decide what the stacks are. Under --no-symbols they name nothing.
#pragma once

#include "base/error.h"
#include "symbols/unwind/call_graph.h"
#include "symbols/unwind/unwind.h"

struct naming;

// Starts opening a native library whose addresses will need names.
void naming_expect_library(struct naming *naming, struct profile *profile, library_id library);

// Appends the symbol that covers an unnamed frame, such as "main+0x1c", or nothing.
void naming_describe_frame(struct naming *naming, const struct profile *profile,
                           const struct frame *frame, struct buffer *out);

// Unwinds with the binaries that this naming finds.
struct unwinder *naming_new_unwinder(struct naming *naming, const struct profile *profile);

// Reads the same binaries. NULL under --no-symbols.
struct call_graph *naming_new_call_graph(struct naming *naming, const struct profile *profile,
                                         enum unwind_machine machine);

// The library that stands for the kernel itself, as perf and samply name it.
#define KERNEL_IMAGE_NAME "[kernel.kallsyms]"

// Where a symbol of the kernel was while recording, which differs with every boot.
struct kernel_anchor {
    struct text symbol;
    uint64_t address; // 0 if unknown
};

// The `boot` of the kernel's libraries in a recording. Recordings of one boot get the same, and so
// share their frames.
uint32_t naming_add_boot(struct naming *naming, struct text build_id, struct kernel_anchor anchor);

// The library that stands for the generated code of a process. `pid` is 0 if it is unknown.
library_id jit_library(struct profile *profile, uint32_t pid);

// The PID in a path that ends in perf-PID.map or jit-symbols-PID.map, else 0.
uint32_t perf_map_pid(struct text path);

// The PID in a path that ends in jitted-PID-N.so, where `perf inject --jit` puts a function, else
// 0.
uint32_t perf_jitted_pid(struct text path);

// Tells of a file that the process mapped. If it is a jitdump and can be found, it is used.
void naming_notice_mapping(struct naming *naming, struct profile *profile, uint32_t pid,
                           const char *path);

enum timed_name {
    NAME_IS_TIMELESS, // the process's code has one name at all times, which it gets later
    NAME_AT_TIME_FOUND,
    NAME_AT_TIME_MISSING,
};

// `frame` is unnamed, with an ADDRESS_ABSOLUTE in a jit_library; `time` is in nanoseconds of the
// recording's clock. Fills in the frame's site and flags where the name is found.
enum timed_name naming_at_time(struct naming *naming, struct profile *profile, uint64_t time,
                               struct frame *frame);

// A function of a script, as V8 reports it.
struct script_function {
    string_id name, file;  // an anonymous one has no name
    uint32_t line, column; // where it starts, from 1; 0 if unknown
    // Where a source map has replaced the members above: which one, and what `line` was.
    uint32_t mapping, generated_line;
};

// Takes all the functions of the file being read, since they also show whether a map is of the
// build that ran. Gives those that a source map covers their original names and places.
void naming_map_functions(struct naming *naming, struct profile *profile,
                          struct script_function *functions, size_t count);
// Sets the file and line of `site` to where a line of the function's script came from.
void naming_map_line(struct naming *naming, struct profile *profile,
                     const struct script_function *function, uint32_t line, struct site *site);

// After reading. Every frame gets a function, if only a placeholder, and the main library is
// chosen.
bool naming_apply(struct naming *naming, struct profile *profile, struct error *err);
