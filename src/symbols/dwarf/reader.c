#include "symbols/dwarf/reader.h"

#include "symbols/dwarf/split.h"

// Real chains are at most: concrete instance, abstract instance, declaration, and one more for LTO.
enum { REFERENCES_MAX = 16 };

void dwarf_reader_free(struct dwarf_reader *reader) {
    VECTOR_EACH (table, &reader->tables) {
        if (*table)
            line_table_free(*table);
        memory_free(*table);
    }
    VECTOR_EACH (layout, &reader->layouts) {
        abbreviations_free(*layout);
        memory_free(*layout);
    }
    VECTOR_EACH (file, &reader->split_files) {
        dwarf_file_free(*file);
        memory_free(*file);
    }
    vector_free(&reader->tables);
    vector_free(&reader->layouts);
    vector_free(&reader->split_files);
    vector_free(&reader->functions);
    vector_free(&reader->names);
    id_map_free(&reader->table_of_unit);
    id_map_free(&reader->layout_of_place);
    id_map_free(&reader->function_of_entry);
    id_map_free(&reader->name_of_symbol);
    id_map_free(&reader->files_seen);
}

const struct dwarf_unit *dwarf_reader_split_unit(struct dwarf_reader *reader, const char *binary,
                                                 const struct dwarf_unit *skeleton) {
    VECTOR_PUSH(&reader->split_files, NEW(struct dwarf_file));
    return split_unit_load(VECTOR_LAST(&reader->split_files), binary, skeleton);
}

// Units share a loaded table if they agree on the sizes of their values.
const struct abbreviations *dwarf_reader_abbreviations(struct dwarf_reader *reader,
                                                       const struct dwarf_unit *unit) {
    const char *place = dwarf_section_cursor(unit->file, DWARF_ABBREV, unit->abbreviations).pos;
    unsigned sizes =
        (unit->version == 2) * 4U + (unit->offset_size == 8) * 2U + (unit->address_size == 8);
    uint32_t *known = id_map_at(&reader->layout_of_place, (uint64_t)(uintptr_t)place << 3 | sizes);
    if (!*known) {
        if (!(*id_map_at(&reader->files_seen, (uintptr_t)unit->file))++)
            reader->layout_bytes_max += abbreviation_bytes_max(unit->file);
        VECTOR_PUSH(&reader->layouts, NEW(struct abbreviations));
        if (reader->layout_bytes_read < reader->layout_bytes_max)
            reader->layout_bytes_read += abbreviations_load(VECTOR_LAST(&reader->layouts), unit);
        *known = (uint32_t)reader->layouts.len;
    }
    return reader->layouts.items[*known - 1];
}

static struct line_table *open_lines(const struct dwarf_unit *unit) {
    struct line_table *table = NEW(struct line_table);
    if (!unit->has_lines || line_table_open(table, &unit->file->image, unit->lines, unit->folder))
        return table;
    memory_free(table);
    return NULL;
}

struct line_table *dwarf_reader_lines(struct dwarf_reader *reader, const struct dwarf_unit *unit) {
    unit = unit->skeleton ? unit->skeleton : unit;
    uint32_t *known = id_map_at(&reader->table_of_unit, (uintptr_t)unit);
    if (!*known) {
        VECTOR_PUSH(&reader->tables, open_lines(unit));
        *known = (uint32_t)reader->tables.len;
    }
    return reader->tables.items[*known - 1];
}

// Takes a reference out of the entry, which makes room for that of the next one read into it.
static struct dwarf_place take_reference(struct dwarf_reader *reader, struct dwarf_entry *entry,
                                         enum attribute attribute) {
    struct dwarf_place place = entry_reference(entry, attribute);
    reader->missed_reference |= !place.unit && entry_has(entry, attribute);
    entry_forget(entry, attribute);
    return place;
}

// Adds to `entry` the attributes that it lacks. False if there is no such place.
static bool read_place(struct dwarf_reader *reader, struct dwarf_place place,
                       struct dwarf_entry *entry) {
    if (!place.unit)
        return false;
    struct cursor cursor = dwarf_unit_cursor(place.unit, place.offset);
    const struct abbreviation *abbreviation =
        abbreviations_find(dwarf_reader_abbreviations(reader, place.unit), cursor_uleb(&cursor));
    if (abbreviation)
        entry_read(entry, place.unit, abbreviation->attributes, &cursor);
    return true;
}

// The nearest entry wins: a definition's file goes before its declaration's.
static void read_origins(struct dwarf_reader *reader, struct dwarf_entry *entry) {
    for (int i = 0; i < REFERENCES_MAX; i++)
        if (!read_place(reader, take_reference(reader, entry, AT_ORIGIN), entry))
            return;
}

static const char *string_of(const struct dwarf_entry *entry, enum attribute attribute) {
    const char *string = entry_string(entry, attribute);
    return string && *string ? string : NULL;
}

static uint32_t line_of(const struct dwarf_entry *entry, enum attribute attribute) {
    uint64_t line;
    return entry_number(entry, attribute, &line) ? (uint32_t)line : 0;
}

// With LTO or dwz the attribute may be in another unit, whose numbers mean other files.
static const char *file_of(struct dwarf_reader *reader, const struct dwarf_entry *entry,
                           enum attribute attribute) {
    uint64_t file;
    if (!entry_number(entry, attribute, &file))
        return NULL;
    struct line_table *table = dwarf_reader_lines(reader, entry->values[attribute].unit);
    return table ? line_table_path(table, file, reader->memory) : NULL;
}

// Demangles each symbol once. Every unit has its own entry for an inlined function, but the linker
// merges equal strings, so the symbol's address identifies it.
static struct code_function *new_function(struct dwarf_reader *reader, const char *symbol) {
    uint32_t *known = id_map_at(&reader->name_of_symbol, (uintptr_t)symbol);
    if (*known) {
        struct code_function *function = arena_alloc(reader->memory, sizeof *function);
        *function = (struct code_function){.name = reader->names.items[*known - 1]};
        return function;
    }
    struct code_function *function = code_function_new(reader->memory, text_of(symbol));
    VECTOR_PUSH(&reader->names, function->name);
    *known = (uint32_t)reader->names.len;
    return function;
}

static bool was_inlined(const struct dwarf_entry *entry) {
    uint64_t how;
    return entry_number(entry, AT_INLINE, &how) &&
           (how == DW_INL_inlined || how == DW_INL_declared_inlined);
}

static void copy_attribute(struct dwarf_entry *to, const struct dwarf_entry *from,
                           enum attribute attribute) {
    if (!entry_has(from, attribute))
        return;
    to->values[attribute] = from->values[attribute];
    to->present |= 1U << attribute;
}

// gcc says where a lambda is written only on its class, which the type of `this` leads to.
static void place_at_class(struct dwarf_reader *reader, struct dwarf_entry *method) {
    struct dwarf_place place = take_reference(reader, method, AT_OBJECT_POINTER);
    for (int i = 0; i <= REFERENCES_MAX; i++) {
        struct dwarf_entry entry;
        entry.present = 0;
        if (!read_place(reader, place, &entry))
            return;
        if (entry_has(&entry, AT_LINE)) {
            copy_attribute(method, &entry, AT_LINE);
            copy_attribute(method, &entry, AT_FILE);
            return;
        }
        if (!entry_has(&entry, AT_TYPE))
            read_origins(reader, &entry);
        place = take_reference(reader, &entry, AT_TYPE);
    }
}

static const struct code_function *
describe(struct dwarf_reader *reader, const struct dwarf_unit *unit, struct dwarf_entry *entry) {
    read_origins(reader, entry);
    const char *linkage_name = string_of(entry, AT_LINKAGE_NAME);
    // glibc links its own calls to hidden aliases, such as __GI___libc_malloc.
    bool is_alias = linkage_name && strncmp(linkage_name, "__GI_", strlen("__GI_")) == 0;
    const char *symbol = linkage_name && !is_alias ? linkage_name : string_of(entry, AT_NAME);
    if (!symbol)
        return NULL;
    struct code_function *function = new_function(reader, symbol);
    function->has_linkage_name = symbol == linkage_name;
    function->has_public_alias = is_alias;
    // gcc gives an internal C++ function no linkage name.
    function->may_be_overload = !linkage_name && unit->is_cpp && !entry_has(entry, AT_EXTERNAL);
    function->is_also_inlined = was_inlined(entry);
    function->is_local_method = !linkage_name && entry_has(entry, AT_OBJECT_POINTER);
    if (function->is_local_method && !entry_has(entry, AT_LINE))
        place_at_class(reader, entry);
    function->file = file_of(reader, entry, AT_FILE);
    function->line = line_of(entry, AT_LINE);
    return function;
}

const struct code_function *dwarf_reader_function(struct dwarf_reader *reader,
                                                  const struct dwarf_unit *unit,
                                                  struct dwarf_entry *entry,
                                                  struct code_site *call) {
    call->file = file_of(reader, entry, AT_CALL_FILE);
    call->line = line_of(entry, AT_CALL_LINE);
    // Most entries only refer to their origin, which many of them share.
    struct dwarf_place origin = entry_reference(entry, AT_ORIGIN);
    if (entry_has(entry, AT_NAME) || entry_has(entry, AT_LINKAGE_NAME) ||
        entry_has(entry, AT_FILE) || entry_has(entry, AT_LINE) || !origin.unit)
        return describe(reader, unit, entry);
    const char *key = dwarf_unit_cursor(origin.unit, origin.offset).pos;
    uint32_t *known = id_map_at(&reader->function_of_entry, (uintptr_t)key);
    if (!*known) {
        VECTOR_PUSH(&reader->functions, describe(reader, unit, entry));
        *known = (uint32_t)reader->functions.len;
    }
    return reader->functions.items[*known - 1];
}
