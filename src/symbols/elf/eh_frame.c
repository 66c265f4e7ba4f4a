#include "symbols/elf/eh_frame.h"

#include "base/hash.h"
#include "symbols/elf/content.h"
#include "symbols/encoding.h"

// How a pointer is stored, and what it counts from: the DW_EH_PE_ numbers.
enum {
    POINTER_ABSPTR = 0x00,
    POINTER_ULEB128 = 0x01,
    POINTER_UDATA2 = 0x02,
    POINTER_UDATA4 = 0x03,
    POINTER_SLEB128 = 0x09,
    POINTER_SDATA2 = 0x0A,
    POINTER_SDATA4 = 0x0B,
    POINTER_PCREL = 0x10,
};
enum { FORMAT_MASK = 0x0F, APPLICATION_MASK = 0xF0, ENCODING_KNOWN = 0x100 };

static uint64_t take_encoded(const struct elf_file *elf, struct cursor *entry, uint32_t encoding) {
    switch (encoding & FORMAT_MASK) {
    case POINTER_ABSPTR:
        return elf_word(elf, entry);
    case POINTER_ULEB128:
        return cursor_uleb(entry);
    case POINTER_SLEB128:
        return cursor_sleb(entry);
    case POINTER_UDATA2:
        return cursor_u16(entry);
    case POINTER_SDATA2:
        return (uint64_t)(int16_t)cursor_u16(entry);
    case POINTER_UDATA4:
        return cursor_u32(entry);
    case POINTER_SDATA4:
        return (uint64_t)(int32_t)cursor_u32(entry);
    default:
        return cursor_u64(entry);
    }
}

// Reads a common information entry (CIE), and returns how its functions' addresses are encoded.
static uint32_t read_common_entry(const struct elf_file *elf, struct cursor *entry) {
    uint8_t version = cursor_u8(entry);
    struct text augmentation = cursor_string(entry);
    if (!text_strip_prefix(&augmentation, "z"))
        return POINTER_ABSPTR;
    cursor_uleb(entry);                                           // code alignment
    cursor_sleb(entry);                                           // data alignment
    (void)(version == 1 ? cursor_u8(entry) : cursor_uleb(entry)); // return address register
    cursor_uleb(entry);                                           // length of the augmentation data
    for (size_t i = 0; i < augmentation.len; i++) {
        if (augmentation.data[i] == 'R')
            return cursor_u8(entry);
        if (augmentation.data[i] == 'L')
            cursor_u8(entry);
        if (augmentation.data[i] == 'P')
            take_encoded(elf, entry, cursor_u8(entry));
    }
    return POINTER_ABSPTR;
}

static void read_function_entry(const struct elf_file *elf, struct cursor *entry,
                                uint64_t entry_address, uint32_t encoding, address_ranges *ranges) {
    uint32_t application = encoding & APPLICATION_MASK;
    uint64_t start = take_encoded(elf, entry, encoding);
    uint64_t size = take_encoded(elf, entry, encoding);
    if (application == POINTER_PCREL)
        start += entry_address;
    else if (application != POINTER_ABSPTR)
        return;
    if (!entry->overrun && range_holds(elf->code, start))
        VECTOR_PUSH(ranges, (struct address_range){start, start + size, start});
}

void eh_frame_add_ranges(const struct elf_file *elf, address_ranges *ranges) {
    const struct elf_section *section = elf_section_named(elf, ".eh_frame");
    LOCAL_BUFFER(bytes);
    if (!section || !elf_section_load(elf, section, &bytes))
        return;
    SCOPED(id_map_free) struct id_map encodings = {0}; // by the offset of a common entry
    for (struct cursor entries = elf_cursor(elf, &bytes); cursor_left(&entries);) {
        uint64_t entry_offset = (uint64_t)(entries.pos - bytes.data);
        size_t offset_size;
        struct cursor entry = cursor_dwarf_record(&entries, &offset_size);
        uint64_t link_offset = (uint64_t)(entry.pos - bytes.data);
        uint32_t link = cursor_u32(&entry);
        uint32_t encoding = id_map_get(&encodings, link_offset - link);
        if (!link)
            *id_map_at(&encodings, entry_offset) = read_common_entry(elf, &entry) | ENCODING_KNOWN;
        else if (encoding)
            read_function_entry(elf, &entry, section->address + link_offset + sizeof link, encoding,
                                ranges);
    }
}
