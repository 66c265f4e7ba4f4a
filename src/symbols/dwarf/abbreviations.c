#include "symbols/dwarf/abbreviations.h"

// An attribute can take no room in its entry, so without a limit a few bytes could be slow to read.
enum { ATTRIBUTES_MAX = 256 };

static bool load_one(struct abbreviations *table, const struct dwarf_unit *unit,
                     struct cursor *cursor) {
    uint64_t tag = cursor_uleb(cursor);
    struct abbreviation made = {.first_varying = (uint32_t)table->varying.len,
                                .role = tag == DW_TAG_subprogram           ? ROLE_FUNCTION
                                        : tag == DW_TAG_inlined_subroutine ? ROLE_INLINED_CALL
                                                                           : ROLE_OTHER,
                                .has_children = cursor_u8(cursor) == DW_CHILDREN_yes};
    made.attributes = cursor->pos;
    struct attribute_layout layout;
    for (size_t count = 0; attribute_layout_take(cursor, &layout); count++) {
        if (count == ATTRIBUTES_MAX)
            return false;
        made.has_addresses |= layout.name == DW_AT_high_pc || layout.name == DW_AT_ranges;
        int size = form_size(unit, layout.form);
        if (size != FORM_SIZE_VARIES) {
            made.trailing_bytes = (uint16_t)(made.trailing_bytes + size);
            continue;
        }
        VECTOR_PUSH(
            &table->varying,
            (struct varying_value){made.trailing_bytes, (uint16_t)MIN(layout.form, UINT16_MAX)});
        made.varying_count++;
        made.trailing_bytes = 0;
    }
    if (made.role == ROLE_FUNCTION)
        made.stops = made.has_addresses ? STOP_CODE : STOP_FUNCTION;
    else if (made.role == ROLE_INLINED_CALL)
        made.stops = STOP_CODE;
    VECTOR_PUSH(&table->all, made);
    return !cursor->overrun;
}

static void note_strides(struct abbreviations *table) {
    table->strides[0] = (struct stride){.bytes = 1, .depth_change = -1};
    for (size_t code = 1; code < COUNT_OF(table->strides); code++) {
        const struct abbreviation *known = code < LEB_MORE ? abbreviations_find(table, code) : NULL;
        table->strides[code] = known && !known->varying_count
                                   ? (struct stride){(uint16_t)(known->trailing_bytes + 1),
                                                     (int8_t)known->has_children, known->stops}
                                   : (struct stride){.stops = STOP_IRREGULAR};
    }
}

uint64_t abbreviations_load(struct abbreviations *table, const struct dwarf_unit *unit) {
    struct cursor cursor = dwarf_section_cursor(unit->file, DWARF_ABBREV, unit->abbreviations);
    size_t before = cursor_left(&cursor);
    for (uint64_t code; (code = cursor_uleb(&cursor)) && load_one(table, unit, &cursor);) {
        if (code == table->all.len && code == table->in_order + 1)
            table->in_order++;
        else if (!abbreviations_find(table, code))
            *id_map_at(&table->index_of_code, code) = (uint32_t)table->all.len;
    }
    note_strides(table);
    return before - cursor_left(&cursor);
}

void abbreviations_free(struct abbreviations *table) {
    vector_free(&table->all);
    vector_free(&table->varying);
    id_map_free(&table->index_of_code);
}

const char *abbreviations_search(struct cursor *table, uint64_t code) {
    for (uint64_t found; (found = cursor_uleb(table));) {
        cursor_uleb(table); // the tag
        cursor_u8(table);   // whether it has children
        const char *attributes = table->pos;
        size_t count = 0;
        for (struct attribute_layout layout; attribute_layout_take(table, &layout);)
            count++;
        if (table->overrun || count > ATTRIBUTES_MAX)
            return NULL;
        if (found == code)
            return attributes;
    }
    return NULL;
}
