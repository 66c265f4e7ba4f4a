// The units of one file's DWARF, versions 2 to 5. A unit never changes once it has been listed, so
// any number of threads may read it.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "symbols/dwarf/image.h"

struct dwarf_unit {
    const struct dwarf_file *file;
    const struct dwarf_unit *skeleton; // of a split unit; it has the addresses and the line table
    uint64_t start, root, end;         // offsets in DWARF_INFO; `root` is of its first entry
    uint64_t abbreviations;            // an offset in DWARF_ABBREV
    uint64_t id;                       // pairs a skeleton with its split unit, or names a type
    uint64_t type;                     // the offset of that type's entry
    uint8_t version, kind, offset_size, address_size;

    // From its first entry.
    uint64_t base_address, addr_base, str_offsets_base, rnglists_base, split_ranges_base;
    uint64_t lines;                  // an offset in DWARF_LINE
    const char *folder, *split_name; // either may be NULL
    bool has_lines, is_skeleton, is_cpp;
};

// Start with a zeroed one, and load its image. It must not move after that.
struct dwarf_file {
    struct dwarf_image image;
    const struct dwarf_file *shared; // what dwz moved out of it; may be NULL
    VECTOR(struct dwarf_unit *) units;
    uint64_t listed; // where the last of them ends

    struct arena memory;
    struct id_map unit_of_type; // its index, plus 1
    struct id_map known_roots;  // how far into its table an abbreviation's attributes are
    uint64_t bytes_searched;    // for those
};

void dwarf_file_free(struct dwarf_file *file);

struct dwarf_entry;

// Lists the next unit and reads its first entry. NULL if it is damaged, or does not end within the
// first `available` bytes of DWARF_INFO.
struct dwarf_unit *dwarf_file_next_unit(struct dwarf_file *file, uint64_t available,
                                        struct dwarf_entry *root);

// Where an entry is. `unit` is NULL if there is none.
struct dwarf_place {
    const struct dwarf_unit *unit;
    uint64_t offset;
};

// Both look among the units listed so far. `file` may be NULL.
struct dwarf_place dwarf_file_place(const struct dwarf_file *file, uint64_t offset);
struct dwarf_place dwarf_file_type(const struct dwarf_file *file, uint64_t id);

// From an offset in the unit to its end.
static inline struct cursor dwarf_unit_cursor(const struct dwarf_unit *unit, uint64_t offset) {
    const struct dwarf_image *image = &unit->file->image;
    const char *info = image->sections[DWARF_INFO].data;
    return cursor_over(text_between(info + offset, info + unit->end), image->big_endian);
}

// From an offset in a section to its end.
static inline struct cursor dwarf_section_cursor(const struct dwarf_file *file,
                                                 enum dwarf_section section, uint64_t offset) {
    struct cursor cursor = cursor_over(file->image.sections[section], file->image.big_endian);
    cursor_take(&cursor, offset);
    return cursor;
}
