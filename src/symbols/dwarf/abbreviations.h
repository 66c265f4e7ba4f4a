// The layouts that a unit's entries refer to by number, prepared so that most entries are skipped
// with one addition.
#pragma once

#include "symbols/dwarf/forms.h"

enum entry_role {
    ROLE_OTHER,
    ROLE_FUNCTION,
    ROLE_INLINED_CALL,
};

struct abbreviation {
    const char *attributes;  // their list in DWARF_ABBREV
    uint32_t first_varying;  // an index into the table's `varying`
    uint16_t varying_count;  // of values whose size only the entry tells
    uint16_t trailing_bytes; // after the last of those
    uint8_t role;
    uint8_t stops;
    bool has_children, has_addresses;
};

struct varying_value {
    uint16_t bytes_before, form;
};

// Why an entry cannot be passed by its stride alone.
enum {
    STOP_IRREGULAR = 1, // its size varies, or its code is unknown or longer than a byte
    STOP_CODE = 2,      // it is an inlined call, or a function with addresses
    STOP_FUNCTION = 4,
};

struct stride {
    uint16_t bytes;
    int8_t depth_change;
    uint8_t stops;
};

struct abbreviations {
    struct stride strides[UINT8_MAX + 1]; // by the first byte of an entry
    VECTOR(struct abbreviation) all;
    size_t in_order;             // how many of the first have the codes 1, 2, 3 and so on
    struct id_map index_of_code; // of the others, plus 1
    VECTOR(struct varying_value) varying;
};

// Fills a zeroed table, up to the first damage. Returns how many bytes it read.
uint64_t abbreviations_load(struct abbreviations *table, const struct dwarf_unit *unit);
void abbreviations_free(struct abbreviations *table);

// The attribute list of one code, from a table that is not loaded. NULL if there is none.
const char *abbreviations_search(struct cursor *table, uint64_t code);

// Bounds the reading of tables, which may all overlap in a damaged file.
static inline uint64_t abbreviation_bytes_max(const struct dwarf_file *file) {
    return 16 * (uint64_t)file->image.sections[DWARF_ABBREV].len + (1 << 20);
}

// NULL if there is none.
static inline const struct abbreviation *abbreviations_find(const struct abbreviations *table,
                                                            uint64_t code) {
    if (LIKELY(code - 1 < table->in_order))
        return &table->all.items[code - 1];
    uint32_t number = id_map_get(&table->index_of_code, code);
    return number ? &table->all.items[number - 1] : NULL;
}

// Moves past the values of an entry.
static inline void abbreviation_skip(const struct abbreviations *table,
                                     const struct abbreviation *abbreviation,
                                     const struct dwarf_unit *unit, struct cursor *cursor) {
    for (size_t i = 0; i < abbreviation->varying_count; i++) {
        struct varying_value value = table->varying.items[abbreviation->first_varying + i];
        struct cursor rest = *cursor; // lets the caller's stay in registers
        cursor_take(&rest, value.bytes_before);
        form_take(unit, form_resolve(value.form, &rest), &rest);
        *cursor = rest;
    }
    cursor_take(cursor, abbreviation->trailing_bytes);
}
