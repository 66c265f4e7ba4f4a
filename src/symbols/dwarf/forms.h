// How the value of an attribute is stored.
#pragma once

#include "symbols/dwarf/unit.h"
#include "symbols/encoding.h"

#include <dwarf.h>

enum { FORM_SIZE_VARIES = -1 };

static inline int form_size(const struct dwarf_unit *unit, uint64_t form) {
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return unit->address_size;
    case DW_FORM_ref_addr:
        return unit->version == 2 ? unit->address_size : unit->offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return unit->offset_size;
    default:
        return FORM_SIZE_VARIES;
    }
}

// As cursor_unsigned, for a size that is not a constant. Beyond 8 bytes the result is 0.
static inline uint64_t cursor_sized(struct cursor *cursor, size_t size) {
    if (size == 4)
        return cursor_u32(cursor);
    if (size == 1)
        return cursor_u8(cursor);
    if (size == 8)
        return cursor_u64(cursor);
    if (size == 2)
        return cursor_u16(cursor);
    if (size == 3)
        return cursor_unsigned(cursor, 3);
    cursor_take(cursor, size);
    return 0;
}

// Takes a value of any form but DW_FORM_indirect, and returns the number in it. For a string that
// is its offset in DWARF_INFO. An unknown form overruns the cursor.
static inline uint64_t form_take(const struct dwarf_unit *unit, uint64_t form,
                                 struct cursor *cursor) {
    switch (form) {
    case DW_FORM_exprloc:
    case DW_FORM_block:
        return cursor_take(cursor, cursor_uleb(cursor)).len;
    case DW_FORM_block1:
        return cursor_take(cursor, cursor_u8(cursor)).len;
    case DW_FORM_block2:
        return cursor_take(cursor, cursor_u16(cursor)).len;
    case DW_FORM_block4:
        return cursor_take(cursor, cursor_u32(cursor)).len;
    case DW_FORM_string: {
        const char *string = cursor->pos;
        cursor_take(cursor, strnlen(string, cursor_left(cursor)) + 1);
        return (uint64_t)(string - unit->file->image.sections[DWARF_INFO].data);
    }
    case DW_FORM_sdata:
        return cursor_sleb(cursor);
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return cursor_uleb(cursor);
    default:
        return cursor_sized(cursor, (size_t)form_size(unit, form));
    }
}

// The form itself, or the one that the entry states in its place.
static inline uint64_t form_resolve(uint64_t form, struct cursor *cursor) {
    return UNLIKELY(form == DW_FORM_indirect) ? cursor_uleb(cursor) : form;
}

// One attribute of an abbreviation.
struct attribute_layout {
    uint64_t name, form, constant;
};

// False at the end of the list.
static inline bool attribute_layout_take(struct cursor *list, struct attribute_layout *layout) {
    layout->name = cursor_uleb(list);
    layout->form = cursor_uleb(list);
    layout->constant = layout->form == DW_FORM_implicit_const ? cursor_sleb(list) : 0;
    return layout->name || layout->form;
}
