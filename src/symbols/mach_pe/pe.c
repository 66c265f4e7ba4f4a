#include "symbols/mach_pe/headers.h"

// Offsets and sizes in the headers.
enum {
    HEADERS_BYTES = 8192,
    DOS_HEADER_LINK = 0x3C,
    PE_SIGNATURE = 0x4550,
    MAGIC_64_BIT = 0x20B,
    IMAGE_BASE_32 = 28,
    IMAGE_BASE_64 = 24,
    IMAGE_SIZE = 56,
    DEBUG_DIRECTORY_32 = 144,
    DEBUG_DIRECTORY_64 = 160,
    SECTION_BYTES = 40,
    SECTION_SIZE = 8,
    SECTION_ADDRESS = 12,
    SECTION_OFFSET = 20,
    DEBUG_ENTRY_BYTES = 28,
    DEBUG_ENTRIES_MAX = 32,
    DEBUG_ENTRY_OFFSET = 24,
    CODEVIEW_BYTES = 24,
    CODEVIEW_AGE = 20,
};

// 0 if the bytes end first.
static uint64_t number_at(struct text bytes, size_t offset, size_t size) {
    struct cursor cursor = cursor_over(bytes, false);
    cursor_take(&cursor, offset);
    return cursor_unsigned(&cursor, size);
}

static uint64_t file_offset_of(struct cursor sections, uint64_t address) {
    while (cursor_left(&sections)) {
        struct text section = cursor_take(&sections, SECTION_BYTES);
        uint64_t into = address - number_at(section, SECTION_ADDRESS, 4);
        if (into < number_at(section, SECTION_SIZE, 4))
            return number_at(section, SECTION_OFFSET, 4) + into;
    }
    return UINT64_MAX;
}

// The GUID and age of the PDB file.
static void read_breakpad_id(struct object *object, uint64_t offset, uint64_t size) {
    LOCAL_BUFFER(directory);
    LOCAL_BUFFER(record);
    byte_source_load(&object->bytes, offset,
                     MIN(size, (uint64_t)DEBUG_ENTRY_BYTES * DEBUG_ENTRIES_MAX), &directory);
    for (size_t at = 0; at < directory.len; at += DEBUG_ENTRY_BYTES) {
        uint64_t place = number_at(buffer_text(&directory), at + DEBUG_ENTRY_OFFSET, 4);
        byte_source_load(&object->bytes, place, CODEVIEW_BYTES, &record);
        struct text guid = buffer_text(&record);
        if (text_strip_prefix(&guid, "RSDS")) {
            guid_to_hex(guid, false, &object->breakpad_id);
            buffer_printf(&object->breakpad_id, "%x",
                          (unsigned)number_at(buffer_text(&record), CODEVIEW_AGE, 4));
            return;
        }
    }
}

struct object *pe_open(struct byte_source bytes) {
    LOCAL_BUFFER(loaded);
    byte_source_load(&bytes, 0, MIN(bytes.size, HEADERS_BYTES), &loaded);
    struct cursor header = cursor_over(buffer_text(&loaded), false);
    cursor_take(&header, number_at(buffer_text(&loaded), DOS_HEADER_LINK, 4));
    if (!text_starts_with(buffer_text(&loaded), "MZ") || cursor_u32(&header) != PE_SIGNATURE)
        return NULL;
    struct object *object = NEW(struct object);
    *object = (struct object){.format = OBJECT_PE, .bytes = bytes, .has_code = true};
    cursor_u16(&header); // the processor
    uint16_t section_count = cursor_u16(&header);
    uint32_t timestamp = cursor_u32(&header);
    cursor_u32(&header); // where the symbols are
    object->has_symbols = cursor_u32(&header) > 0;
    uint16_t optional_size = cursor_u16(&header);
    cursor_u16(&header); // flags
    struct text optional = cursor_take(&header, optional_size);
    struct cursor sections =
        cursor_over(cursor_take_items(&header, section_count, SECTION_BYTES), false);
    bool wide = number_at(optional, 0, 2) == MAGIC_64_BIT;
    object->base =
        wide ? number_at(optional, IMAGE_BASE_64, 8) : number_at(optional, IMAGE_BASE_32, 4);
    buffer_printf(&object->build_id, "%08x%x", timestamp,
                  (unsigned)number_at(optional, IMAGE_SIZE, 4));
    size_t directory = wide ? DEBUG_DIRECTORY_64 : DEBUG_DIRECTORY_32;
    read_breakpad_id(object, file_offset_of(sections, number_at(optional, directory, 4)),
                     number_at(optional, directory + 4, 4));
    return object;
}
