// Functions, inlined calls and source lines from the DWARF of one binary.
#pragma once

#include "symbols/elf/file.h"
#include "symbols/lookup.h"

struct debug_info;

// Unpacks and indexes. `shared` is the file that dwz moved common entries to, or NULL. Both must
// outlive it. On failure the result is NULL and `problem` says why.
struct debug_info *debug_info_open(const struct elf_file *elf, const struct elf_file *shared,
                                   unsigned jobs, struct buffer *problem);
void debug_info_drop(struct debug_info **info); // *info may be NULL

// Answers virtual addresses; `jobs` makes no difference to the answers. If a part of the DWARF is
// damaged or missing and `problem` is empty, it says which. False if the DWARF has turned out to
// describe no code, which for a large file is not known when it is opened.
bool debug_info_lookup(struct debug_info *info, struct code_lookup *lookup, unsigned jobs,
                       struct buffer *problem);
