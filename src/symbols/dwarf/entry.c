#include "symbols/dwarf/entry.h"

#include "symbols/dwarf/forms.h"

static enum attribute attribute_of(uint64_t name) {
    static const uint8_t standard[] = {
        [DW_AT_name] = AT_NAME,
        [DW_AT_linkage_name] = AT_LINKAGE_NAME,
        [DW_AT_decl_file] = AT_FILE,
        [DW_AT_decl_line] = AT_LINE,
        [DW_AT_call_file] = AT_CALL_FILE,
        [DW_AT_call_line] = AT_CALL_LINE,
        [DW_AT_abstract_origin] = AT_ORIGIN,
        [DW_AT_specification] = AT_ORIGIN,
        [DW_AT_object_pointer] = AT_OBJECT_POINTER,
        [DW_AT_inline] = AT_INLINE,
        [DW_AT_external] = AT_EXTERNAL,
        [DW_AT_type] = AT_TYPE,
        [DW_AT_sibling] = AT_SIBLING,
        [DW_AT_low_pc] = AT_LOW_PC,
        [DW_AT_high_pc] = AT_HIGH_PC,
        [DW_AT_ranges] = AT_RANGES,
        [DW_AT_entry_pc] = AT_ENTRY_PC,
        [DW_AT_stmt_list] = AT_LINES,
        [DW_AT_comp_dir] = AT_FOLDER,
        [DW_AT_language] = AT_LANGUAGE,
        [DW_AT_dwo_name] = AT_SPLIT_NAME,
        [DW_AT_addr_base] = AT_ADDR_BASE,
        [DW_AT_str_offsets_base] = AT_STR_OFFSETS_BASE,
        [DW_AT_rnglists_base] = AT_RNGLISTS_BASE,
    };
    switch (name) {
    case DW_AT_MIPS_linkage_name:
        return AT_LINKAGE_NAME;
    case DW_AT_GNU_dwo_name:
        return AT_SPLIT_NAME;
    case DW_AT_GNU_dwo_id:
        return AT_SPLIT_ID;
    case DW_AT_GNU_ranges_base:
        return AT_SPLIT_RANGES_BASE;
    case DW_AT_GNU_addr_base:
        return AT_ADDR_BASE;
    default:
        return name < COUNT_OF(standard) ? standard[name] : AT_UNUSED;
    }
}

__attribute__((flatten)) void entry_read(struct dwarf_entry *entry, const struct dwarf_unit *unit,
                                         const char *attributes, struct cursor *values) {
    const char *end = text_end(unit->file->image.sections[DWARF_ABBREV]);
    struct cursor list = cursor_over(text_between(attributes, end), false), cursor = *values;
    uint32_t present = entry->present;
    for (struct attribute_layout layout; attribute_layout_take(&list, &layout);) {
        uint64_t form = form_resolve(layout.form, &cursor);
        uint64_t number = form_take(unit, form, &cursor) + layout.constant;
        if (UNLIKELY(cursor.overrun))
            break;
        enum attribute attribute = attribute_of(layout.name);
        entry->values[present >> attribute & 1 ? AT_UNUSED : attribute] =
            (struct dwarf_value){unit, form, number};
        present |= 1U << attribute;
    }
    entry->present = present;
    *values = cursor;
}

static uint64_t form_of(const struct dwarf_entry *entry, enum attribute attribute) {
    return entry_has(entry, attribute) ? entry->values[attribute].form : 0;
}

bool entry_number(const struct dwarf_entry *entry, enum attribute attribute, uint64_t *out) {
    switch (form_of(entry, attribute)) {
    case DW_FORM_data1:
    case DW_FORM_data2:
    case DW_FORM_data4:
    case DW_FORM_data8:
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_implicit_const:
    case DW_FORM_sec_offset:
        *out = entry->values[attribute].number;
        return true;
    default:
        return false;
    }
}

// Reads an item of the array that starts at `table`.
static bool read_item(struct cursor table, uint64_t index, size_t size, uint64_t *out) {
    cursor_take_items(&table, index, size);
    uint64_t item = cursor_sized(&table, size);
    if (!table.overrun)
        *out = item;
    return !table.overrun;
}

static const struct dwarf_unit *linked_unit(const struct dwarf_unit *unit) {
    return unit->skeleton ? unit->skeleton : unit;
}

static bool read_indexed_address(const struct dwarf_unit *unit, uint64_t index, uint64_t *out) {
    unit = linked_unit(unit);
    return read_item(dwarf_section_cursor(unit->file, DWARF_ADDR, unit->addr_base), index,
                     unit->address_size, out);
}

bool entry_address(const struct dwarf_entry *entry, enum attribute attribute, uint64_t *out) {
    const struct dwarf_value *value = &entry->values[attribute];
    switch (form_of(entry, attribute)) {
    case DW_FORM_addr:
        *out = value->number;
        return true;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        return read_indexed_address(value->unit, value->number, out);
    default:
        return false;
    }
}

static const char *string_at(const struct dwarf_file *file, enum dwarf_section section,
                             uint64_t offset) {
    return file && offset < file->image.sections[section].len
               ? file->image.sections[section].data + offset
               : NULL;
}

static const char *indexed_string(const struct dwarf_unit *unit, uint64_t index) {
    struct cursor table =
        dwarf_section_cursor(unit->file, DWARF_STR_OFFSETS, unit->str_offsets_base);
    uint64_t offset;
    return read_item(table, index, unit->offset_size, &offset)
               ? string_at(unit->file, DWARF_STR, offset)
               : NULL;
}

const char *entry_string(const struct dwarf_entry *entry, enum attribute attribute) {
    const struct dwarf_value *value = &entry->values[attribute];
    switch (form_of(entry, attribute)) {
    case DW_FORM_string:
        return string_at(value->unit->file, DWARF_INFO, value->number);
    case DW_FORM_strp:
        return string_at(value->unit->file, DWARF_STR, value->number);
    case DW_FORM_line_strp:
        return string_at(value->unit->file, DWARF_LINE_STR, value->number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return string_at(value->unit->file->shared, DWARF_STR, value->number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return indexed_string(value->unit, value->number);
    default:
        return NULL;
    }
}

struct dwarf_place entry_reference(const struct dwarf_entry *entry, enum attribute attribute) {
    const struct dwarf_value *value = &entry->values[attribute];
    switch (form_of(entry, attribute)) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
        return value->number < value->unit->end - value->unit->start
                   ? (struct dwarf_place){value->unit, value->unit->start + value->number}
                   : (struct dwarf_place){0};
    case DW_FORM_ref_addr:
        return dwarf_file_place(value->unit->file, value->number);
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        return dwarf_file_place(value->unit->file->shared, value->number);
    case DW_FORM_ref_sig8:
        return dwarf_file_type(value->unit->file, value->number);
    default:
        return (struct dwarf_place){0};
    }
}

// Finds the start of the list that AT_RANGES refers to.
static bool find_list(const struct dwarf_entry *entry, struct cursor *list) {
    const struct dwarf_value *value = &entry->values[AT_RANGES];
    const struct dwarf_unit *unit = value->unit;
    enum dwarf_section section = unit->version >= 5 ? DWARF_RNGLISTS : DWARF_RANGES;
    // Before DWARF 5, and before gcc 11, a split unit's lists are among its skeleton's.
    const struct dwarf_unit *owner =
        unit->file->image.sections[section].len ? unit : linked_unit(unit);
    bool is_indexed = value->form == DW_FORM_rnglistx;
    uint64_t offset, base = is_indexed ? owner->rnglists_base : 0;
    if (unit->version < 5 && unit->skeleton)
        base = unit->skeleton->split_ranges_base;
    *list = dwarf_section_cursor(owner->file, section, base);
    if (is_indexed ? !read_item(*list, value->number, unit->offset_size, &offset)
                   : !entry_number(entry, AT_RANGES, &offset))
        return false;
    cursor_take(list, offset);
    return !list->overrun;
}

struct range_list entry_ranges(const struct dwarf_entry *entry) {
    uint64_t low, high;
    if (entry_address(entry, AT_LOW_PC, &low)) {
        if (entry_number(entry, AT_HIGH_PC, &high))
            return (struct range_list){.state = RANGES_SINGLE, .base = low, .end = low + high};
        if (entry_address(entry, AT_HIGH_PC, &high))
            return (struct range_list){.state = RANGES_SINGLE, .base = low, .end = high};
    }
    if (!entry_has(entry, AT_RANGES))
        return (struct range_list){.state = RANGES_ENDED};
    const struct dwarf_unit *unit = entry->values[AT_RANGES].unit;
    struct range_list list = {.state = unit->version >= 5 ? RANGES_TAGGED : RANGES_PAIRS,
                              .unit = unit,
                              .base = linked_unit(unit)->base_address};
    if (!find_list(entry, &list.cursor))
        list.state = RANGES_DAMAGED;
    return list;
}

static void take_pair(struct range_list *list, struct address_range *range) {
    size_t size = list->unit->address_size;
    uint64_t start = cursor_sized(&list->cursor, size), end = cursor_sized(&list->cursor, size);
    if (!start && !end)
        list->state = RANGES_ENDED;
    else if (start == (size == 4 ? UINT32_MAX : UINT64_MAX))
        list->base = end;
    else
        *range = (struct address_range){.start = list->base + start, .end = list->base + end};
}

static uint64_t take_address(struct range_list *list, bool is_indexed) {
    if (!is_indexed)
        return cursor_sized(&list->cursor, list->unit->address_size);
    uint64_t address = 0;
    if (!read_indexed_address(list->unit, cursor_uleb(&list->cursor), &address))
        list->state = RANGES_DAMAGED;
    return address;
}

static void take_tagged(struct range_list *list, struct address_range *range) {
    uint8_t tag = cursor_u8(&list->cursor);
    switch (tag) {
    case DW_RLE_end_of_list:
        list->state = RANGES_ENDED;
        break;
    case DW_RLE_base_address:
    case DW_RLE_base_addressx:
        list->base = take_address(list, tag == DW_RLE_base_addressx);
        break;
    case DW_RLE_offset_pair:
        range->start = list->base + cursor_uleb(&list->cursor);
        range->end = list->base + cursor_uleb(&list->cursor);
        break;
    case DW_RLE_start_end:
    case DW_RLE_startx_endx:
        range->start = take_address(list, tag == DW_RLE_startx_endx);
        range->end = take_address(list, tag == DW_RLE_startx_endx);
        break;
    case DW_RLE_start_length:
    case DW_RLE_startx_length:
        range->start = take_address(list, tag == DW_RLE_startx_length);
        range->end = range->start + cursor_uleb(&list->cursor);
        break;
    default:
        list->state = RANGES_DAMAGED;
    }
}

bool range_list_next(struct range_list *list, struct address_range *range) {
    *range = (struct address_range){0};
    if (list->state == RANGES_SINGLE) {
        *range = (struct address_range){.start = list->base, .end = list->end};
        list->state = RANGES_ENDED;
        return true;
    }
    if (list->state == RANGES_PAIRS)
        take_pair(list, range);
    else if (list->state == RANGES_TAGGED)
        take_tagged(list, range);
    if (list->cursor.overrun)
        list->state = RANGES_DAMAGED;
    return list->state != RANGES_ENDED && list->state != RANGES_DAMAGED;
}
