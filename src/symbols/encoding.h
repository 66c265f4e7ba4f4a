// The encodings that DWARF, unwind tables and Mach-O share.
#pragma once

#include "io/cursor.h"

enum { LEB_BITS = 7, LEB_MORE = 0x80, LEB_SIGN = 0x40 };

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; LIKELY(cursor->pos < cursor->end);) {
        uint8_t byte = (uint8_t)*cursor->pos++;
        if (shift < 64) {
            value |= (uint64_t)(byte & (LEB_MORE - 1)) << shift;
            shift += LEB_BITS;
        }
        if (!(byte & LEB_MORE))
            return is_signed && byte & LEB_SIGN && shift < 64 ? value | UINT64_MAX << shift : value;
    }
    cursor->overrun = true;
    return 0;
}

static inline uint64_t cursor_uleb(struct cursor *cursor) {
    if (LIKELY(cursor->pos < cursor->end && !(*cursor->pos & LEB_MORE)))
        return (uint8_t)*cursor->pos++;
    return cursor_leb(cursor, false);
}

// In two's complement, ready to be added to an unsigned number.
static inline uint64_t cursor_sleb(struct cursor *cursor) {
    return cursor_leb(cursor, true);
}

// Takes a record that starts with its length, whose form tells the size of the offsets in it.
static inline struct cursor cursor_dwarf_record(struct cursor *cursor, size_t *offset_size) {
    uint64_t length = cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_u64(cursor);
    return cursor_over(cursor_take(cursor, length), cursor->big_endian);
}

// The string at an offset into a table of them; empty if there is none.
static inline struct text string_table_get(struct text table, uint64_t offset) {
    if (offset >= table.len)
        return text_of("");
    return (struct text){table.data + offset, strnlen(table.data + offset, table.len - offset)};
}
