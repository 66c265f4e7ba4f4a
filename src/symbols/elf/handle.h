// A libelf handle on a binary. libelf reads the file and never maps it.
#pragma once

#include "symbols/bytes.h"

#include <gelf.h>

// A zeroed handle is closed.
struct elf_handle {
    Elf *elf; // NULL if the bytes cannot be read, or are not ELF
    bool holds_file;
    int fd;
    void *image; // a copy of bytes that are in memory, since libelf may write to what it is given
};

// Call before any other function of libelf. Safe on any thread.
void libelf_start(void);

// The handle must be closed even if its `elf` is NULL.
struct elf_handle elf_handle_open(const struct byte_source *bytes);
// Closes the file and keeps what libelf has read so far. A recording can have more libraries than
// a process may have open files.
void elf_handle_release_file(struct elf_handle *handle);
void elf_handle_close(struct elf_handle *handle);
