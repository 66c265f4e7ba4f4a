// The content of ELF sections, unpacked if it is compressed with zlib or zstd.
#pragma once

#include "symbols/elf/file.h"

// Where a section's bytes are, and what they become.
struct elf_content {
    enum { PACKING_NONE, PACKING_ZLIB, PACKING_ZSTD } packing;
    uint64_t offset, stored_size;
    uint64_t size;
};

// All of these are false if the section is damaged, or packed in an unknown way.
bool elf_content_find(const struct elf_file *elf, const struct elf_section *section,
                      struct elf_content *content);
// Fills `content->size` bytes. `progress` may be NULL, and may be told how many there are so far.
typedef void elf_progress(void *context, uint64_t made);
bool elf_content_read(const struct elf_file *elf, const struct elf_content *content, char *out,
                      elf_progress *progress, void *context);
// Does both. `out` is left empty on failure, and if `section` is NULL.
bool elf_section_load(const struct elf_file *elf, const struct elf_section *section,
                      struct buffer *out);

// Unpacks MiniDebugInfo: an ELF file of function symbols, kept in the section .gnu_debugdata.
bool elf_load_mini_debug_info(const struct elf_file *elf, struct buffer *out);
