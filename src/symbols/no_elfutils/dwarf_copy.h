// An ELF file that holds nothing but a binary's DWARF, unpacked. Given the binary itself, LLVM
// would name an address after any symbol before it, could open another debug file than the one
// whose build id was checked, and before version 16 could not unpack zstd.
#pragma once

#include "symbols/elf/file.h"

struct dwarf_copy {
    int fd;        // which a child process inherits; -1 if there is no copy
    bool is_split; // most of the DWARF is in .dwo files
};

// On failure `problem` says why.
struct dwarf_copy dwarf_copy_write(const struct elf_file *elf, struct buffer *problem);
