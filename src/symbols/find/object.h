// A binary or debug file, with just the facts needed to tell whether it is a library's.
#pragma once

#include "symbols/elf/file.h"

enum object_format { OBJECT_ELF, OBJECT_MACH_O, OBJECT_PE };

struct object {
    enum object_format format;
    struct byte_source bytes;
    struct buffer build_id, breakpad_id; // lower-case hex; either may be empty
    uint64_t base;                       // the virtual address that relative ones count from
    bool has_code, has_symbols, has_debug_info;

    struct elf_file *elf; // only ELF

    // Only Mach-O.
    const char *architecture;
    struct address_range text;            // the section __text
    struct address_range function_starts; // where LC_FUNCTION_STARTS has its data in the file
    struct object *next;                  // another architecture in the same file
};

// NULL if the bytes are of no known format.
struct object *object_open(struct byte_source bytes);
void object_drop(struct object **object); // *object may be NULL

// What a profile says of a build, in hex of either case. Either may be empty.
struct build_ids {
    struct text build_id, breakpad_id;
};

// Drops ids that say nothing about a file: all zeros, or not hex.
struct build_ids build_ids_of(struct text build_id, struct text breakpad_id);

static inline bool build_ids_known(struct build_ids ids) {
    return ids.build_id.len || ids.breakpad_id.len;
}

// False if no id is known.
bool object_is_build(const struct object *object, struct build_ids ids);

// Appends the 16 bytes of a GUID, whose first three fields are numbers, as Breakpad spells them.
void guid_to_hex(struct text guid, bool big_endian, struct buffer *out);

bool hex_equal(struct text a, struct text b); // whatever their case
