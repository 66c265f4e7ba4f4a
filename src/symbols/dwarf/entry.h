// The attributes of an entry that names, lines and addresses need, and what their values mean.
#pragma once

#include "symbols/dwarf/unit.h"

enum attribute {
    AT_UNUSED,
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_FILE,
    AT_LINE,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_ORIGIN, // the abstract instance or the declaration
    AT_OBJECT_POINTER,
    AT_INLINE,
    AT_EXTERNAL,
    AT_TYPE,
    AT_SIBLING,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,

    // Of a unit.
    AT_ENTRY_PC,
    AT_LINES,
    AT_FOLDER,
    AT_LANGUAGE,
    AT_SPLIT_NAME,
    AT_SPLIT_ID,
    AT_SPLIT_RANGES_BASE,
    AT_ADDR_BASE,
    AT_STR_OFFSETS_BASE,
    AT_RNGLISTS_BASE,
    AT_COUNT
};

// It is empty when `present` is 0.
struct dwarf_entry {
    uint32_t present; // a bit for each attribute
    struct dwarf_value {
        const struct dwarf_unit *unit;
        uint64_t form, number;
    } values[AT_COUNT];
};

// Takes the values of an entry, given the attribute list of its abbreviation. Attributes that
// `entry` already has are kept, so reading on along references gives the nearest of each.
void entry_read(struct dwarf_entry *entry, const struct dwarf_unit *unit, const char *attributes,
                struct cursor *values);

static inline bool entry_has(const struct dwarf_entry *entry, enum attribute attribute) {
    return entry->present >> attribute & 1;
}

static inline void entry_forget(struct dwarf_entry *entry, enum attribute attribute) {
    entry->present &= ~(1U << attribute);
}

// Where the attribute is absent, damaged or of another class, these give false and leave `out`
// alone, or give NULL, or no place.
bool entry_number(const struct dwarf_entry *entry, enum attribute attribute, uint64_t *out);
bool entry_address(const struct dwarf_entry *entry, enum attribute attribute, uint64_t *out);
const char *entry_string(const struct dwarf_entry *entry, enum attribute attribute);
struct dwarf_place entry_reference(const struct dwarf_entry *entry, enum attribute attribute);

// The code that an entry covers.
struct range_list {
    enum { RANGES_ENDED, RANGES_DAMAGED, RANGES_SINGLE, RANGES_PAIRS, RANGES_TAGGED } state;
    const struct dwarf_unit *unit;
    struct cursor cursor;
    uint64_t base, end; // `end` only of a single range
};

struct range_list entry_ranges(const struct dwarf_entry *entry);
// False once the list has ended or proved damaged. A range may be empty.
bool range_list_next(struct range_list *list, struct address_range *range);
