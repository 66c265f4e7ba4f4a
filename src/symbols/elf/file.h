// The headers of an ELF file of either class and byte order. They never change and hold no file
// open, so any number of threads may read through them.
#pragma once

#include "io/cursor.h"
#include "symbols/bytes.h"
#include "symbols/elf/format.h"
#include "symbols/ranges.h"

struct elf_section {
    struct text name;
    uint32_t type, link, info;
    uint64_t flags, address, offset, size, alignment, entry_size;
};

struct elf_segment {
    uint64_t address, offset, size; // the size in memory
    uint64_t alignment;
    bool executable;
};

struct elf_file {
    struct byte_source bytes;
    bool big_endian;
    size_t word_size; // 4 or 8
    uint16_t machine;
    VECTOR(struct elf_section) sections;
    VECTOR(struct elf_segment) segments; // the loaded ones
    struct buffer build_id;              // lower-case hex; empty if it has none
    struct buffer section_names;
    struct address_range code; // from its first instruction to its last
    bool has_code;             // false in a separate debug file
    // A kernel module. Each section starts at 0, and DWARF and unwind entries await relocation.
    bool relocatable;
    bool cut_short; // its section headers are missing
};

// NULL if the bytes are not ELF.
struct elf_file *elf_file_open(struct byte_source bytes);
void elf_file_drop(struct elf_file **elf); // *elf may be NULL

// Fills an empty buffer with the build id among some notes, if there is one.
void elf_notes_build_id(struct cursor notes, uint64_t alignment, struct buffer *hex);

// The first section of that name or type that has content, or NULL. ".debug_x" also finds
// ".zdebug_x".
const struct elf_section *elf_section_named(const struct elf_file *elf, const char *name);
const struct elf_section *elf_section_of_type(const struct elf_file *elf, uint32_t type);
// The one that `section` links to, or NULL.
const struct elf_section *elf_section_linked(const struct elf_file *elf,
                                             const struct elf_section *section);

static inline bool elf_section_is_code(const struct elf_section *section) {
    return section->flags & ELF_SHF_EXECINSTR && section->flags & ELF_SHF_ALLOC;
}

static inline struct cursor elf_cursor(const struct elf_file *elf, const struct buffer *bytes) {
    return cursor_over(buffer_text(bytes), elf->big_endian);
}

// An address or a size, whose width goes with the class.
static inline uint64_t elf_word(const struct elf_file *elf, struct cursor *cursor) {
    return elf->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

// Both are false if no segment of code holds the place.
bool elf_offset_to_address(const struct elf_file *elf, uint64_t offset, uint64_t *address);
bool elf_read_code(const struct elf_file *elf, uint64_t address, size_t len, struct buffer *out);
