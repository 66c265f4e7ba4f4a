#include "symbols/dwarf/unit.h"

#include "symbols/dwarf/abbreviations.h"
#include "symbols/dwarf/entry.h"

#include <dwarf.h>

void dwarf_file_free(struct dwarf_file *file) {
    dwarf_image_free(&file->image);
    vector_free(&file->units);
    arena_free(&file->memory);
    id_map_free(&file->unit_of_type);
    id_map_free(&file->known_roots);
}

static bool read_header(struct dwarf_unit *unit, uint64_t available) {
    const struct dwarf_image *image = &unit->file->image;
    const char *info = image->sections[DWARF_INFO].data;
    struct cursor rest =
        cursor_over(text_between(info + unit->start, info + available), image->big_endian);
    size_t offset_size;
    struct cursor header = cursor_dwarf_record(&rest, &offset_size);
    uint16_t version = cursor_u16(&header);
    unit->kind = version >= 5 ? cursor_u8(&header) : DW_UT_compile;
    uint8_t address_size = version >= 5 ? cursor_u8(&header) : 0;
    unit->abbreviations = cursor_unsigned(&header, offset_size);
    address_size = version >= 5 ? address_size : cursor_u8(&header);
    bool is_type = unit->kind == DW_UT_type || unit->kind == DW_UT_split_type;
    if (is_type || unit->kind == DW_UT_skeleton || unit->kind == DW_UT_split_compile)
        unit->id = cursor_u64(&header);
    if (is_type)
        unit->type = unit->start + cursor_unsigned(&header, offset_size);
    unit->version = (uint8_t)version;
    unit->offset_size = (uint8_t)offset_size;
    unit->address_size = address_size == 4 ? 4 : 8;
    unit->root = (uint64_t)(header.pos - info);
    unit->end = (uint64_t)(header.end - info);
    return version >= 2 && version <= 5 && !header.overrun;
}

// Most units are never read beyond their first entry, so their tables are searched and not loaded.
static const char *find_attributes(struct dwarf_file *file, uint64_t table, uint64_t code) {
    struct cursor cursor = dwarf_section_cursor(file, DWARF_ABBREV, table);
    if (cursor.overrun || table > UINT32_MAX || code > UINT32_MAX)
        return NULL;
    const char *start = cursor.pos;
    uint32_t *known = id_map_at(&file->known_roots, id_pair((uint32_t)table, (uint32_t)code));
    if (!*known && file->bytes_searched < abbreviation_bytes_max(file)) {
        const char *attributes = abbreviations_search(&cursor, code);
        file->bytes_searched += (uint64_t)(cursor.pos - start);
        *known = attributes ? (uint32_t)(attributes - start) : 0;
    }
    return *known ? start + *known : NULL;
}

static void note_root(struct dwarf_unit *unit, const struct dwarf_entry *root) {
    // A split unit states no bases: its tables follow the headers of their sections.
    uint64_t length_size = unit->offset_size == 8 ? 12 : 4;
    unit->str_offsets_base = unit->version >= 5 ? length_size + 4 : 0;
    unit->rnglists_base = length_size + 8;
    entry_number(root, AT_STR_OFFSETS_BASE, &unit->str_offsets_base);
    entry_number(root, AT_RNGLISTS_BASE, &unit->rnglists_base);
    entry_number(root, AT_ADDR_BASE, &unit->addr_base);
    entry_number(root, AT_SPLIT_RANGES_BASE, &unit->split_ranges_base);
    entry_number(root, AT_SPLIT_ID, &unit->id);
    if (!entry_address(root, AT_LOW_PC, &unit->base_address))
        entry_address(root, AT_ENTRY_PC, &unit->base_address);
    unit->has_lines = entry_has(root, AT_LINES);
    if (!entry_number(root, AT_LINES, &unit->lines))
        unit->lines = UINT64_MAX;
    unit->folder = entry_string(root, AT_FOLDER);
    unit->is_skeleton = entry_has(root, AT_SPLIT_NAME);
    unit->split_name = entry_string(root, AT_SPLIT_NAME);
    uint64_t language = 0;
    entry_number(root, AT_LANGUAGE, &language);
    unit->is_cpp = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
                   language == DW_LANG_C_plus_plus_14;
}

struct dwarf_unit *dwarf_file_next_unit(struct dwarf_file *file, uint64_t available,
                                        struct dwarf_entry *root) {
    struct dwarf_unit header = {.file = file, .start = file->listed};
    if (file->listed >= available || !read_header(&header, available))
        return NULL;
    struct dwarf_unit *unit = arena_alloc(&file->memory, sizeof *unit);
    *unit = header;
    VECTOR_PUSH(&file->units, unit);
    file->listed = unit->end;
    if (unit->type && !id_map_get(&file->unit_of_type, unit->id))
        *id_map_at(&file->unit_of_type, unit->id) = (uint32_t)file->units.len;
    struct cursor cursor = dwarf_unit_cursor(unit, unit->root);
    const char *attributes = find_attributes(file, unit->abbreviations, cursor_uleb(&cursor));
    root->present = 0;
    if (attributes)
        entry_read(root, unit, attributes, &cursor);
    note_root(unit, root);
    return unit;
}

struct dwarf_place dwarf_file_place(const struct dwarf_file *file, uint64_t offset) {
    if (!file || offset >= file->listed)
        return (struct dwarf_place){0};
    struct dwarf_unit *const *unit = file->units.items;
    for (size_t count = file->units.len, half; (half = count / 2); count -= half)
        unit += unit[half]->start <= offset ? half : 0;
    return (struct dwarf_place){*unit, offset};
}

struct dwarf_place dwarf_file_type(const struct dwarf_file *file, uint64_t id) {
    uint32_t number = id_map_get(&file->unit_of_type, id);
    return number ? dwarf_file_place(file, file->units.items[number - 1]->type)
                  : (struct dwarf_place){0};
}
