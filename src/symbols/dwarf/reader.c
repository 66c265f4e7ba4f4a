#include "symbols/dwarf/reader.h"

#include <dwarf.h>

// Real chains are at most: concrete instance, abstract instance, declaration, and one more for LTO.
enum { REFERENCES_MAX = 16 };

void dwarf_reader_free(struct dwarf_reader *reader) {
    VECTOR_EACH (table, &reader->tables) {
        if (*table)
            line_table_free(*table);
        memory_free(*table);
    }
    vector_free(&reader->tables);
    vector_free(&reader->functions);
    vector_free(&reader->names);
    id_map_free(&reader->table_of_unit);
    id_map_free(&reader->function_of_entry);
    id_map_free(&reader->name_of_symbol);
}

static struct line_table *open_lines(const struct dwarf_image *image, Dwarf_CU *unit) {
    struct line_table *table = NEW(struct line_table);
    Dwarf_Die root;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (!dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL) ||
        !dwarf_attr(&root, DW_AT_stmt_list, &attribute))
        return table;
    if (dwarf_formudata(&attribute, &offset) == 0 &&
        line_table_open(table, image, offset,
                        dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute))))
        return table;
    memory_free(table);
    return NULL;
}

struct line_table *dwarf_reader_lines(struct dwarf_reader *reader, Dwarf_CU *unit) {
    Dwarf *owner = dwarf_cu_getdwarf(unit);
    if (owner != reader->dwarf && owner != reader->shared)
        unit = reader->skeleton;
    uint32_t *known = id_map_at(&reader->table_of_unit, (uintptr_t)unit);
    if (!*known) {
        const struct dwarf_image *image =
            owner == reader->shared ? reader->shared_image : reader->image;
        VECTOR_PUSH(&reader->tables, open_lines(image, unit));
        *known = (uint32_t)reader->tables.len;
    }
    return reader->tables.items[*known - 1];
}

// The attributes of an entry and of those it refers to. An absent one has the code 0.
struct description {
    Dwarf_Attribute name, linkage_name, file, line, call_file, call_line, object_pointer, inlining;
    Dwarf_Attribute reference; // of the entry that was read last
};

static Dwarf_Attribute *place_of(struct description *description, unsigned code) {
    switch (code) {
    case DW_AT_name:
        return &description->name;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return &description->linkage_name;
    case DW_AT_decl_file:
        return &description->file;
    case DW_AT_decl_line:
        return &description->line;
    case DW_AT_call_file:
        return &description->call_file;
    case DW_AT_call_line:
        return &description->call_line;
    case DW_AT_object_pointer:
        return &description->object_pointer;
    case DW_AT_inline:
        return &description->inlining;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        return &description->reference;
    default:
        return NULL;
    }
}

// The nearest entry wins: a definition's file goes before its declaration's.
static int note_attribute(Dwarf_Attribute *attribute, void *description) {
    Dwarf_Attribute *place = place_of(description, attribute->code);
    if (place && !place->code)
        *place = *attribute;
    return DWARF_CB_OK;
}

static bool take_reference(struct description *description, Dwarf_Die *target) {
    // libdw 0.188 looks for the standard form in the wrong file. GNU's older one means the same.
    if (description->reference.form == DW_FORM_ref_sup4)
        description->reference.form = DW_FORM_GNU_ref_alt;
    bool found = description->reference.code && dwarf_formref_die(&description->reference, target);
    description->reference.code = 0;
    return found;
}

static const char *string_of(Dwarf_Attribute *attribute) {
    const char *string = attribute->code ? dwarf_formstring(attribute) : NULL;
    return string && *string ? string : NULL;
}

static uint32_t line_of(Dwarf_Attribute *attribute) {
    Dwarf_Word line;
    return attribute->code && dwarf_formudata(attribute, &line) == 0 ? (uint32_t)line : 0;
}

// With LTO or dwz the attribute may be in another unit, whose numbers mean other files.
static const char *file_of(struct dwarf_reader *reader, Dwarf_Attribute *attribute) {
    Dwarf_Word file;
    if (!attribute->code || dwarf_formudata(attribute, &file) != 0)
        return NULL;
    struct line_table *table = dwarf_reader_lines(reader, attribute->cu);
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

static bool was_inlined(Dwarf_Attribute *attribute) {
    Dwarf_Word how;
    return attribute->code && dwarf_formudata(attribute, &how) == 0 &&
           (how == DW_INL_inlined || how == DW_INL_declared_inlined);
}

// gcc says where a lambda is written only on its class, which the type of `this` leads to.
static void place_at_class(struct description *description) {
    Dwarf_Die entry;
    Dwarf_Attribute attribute;
    bool found = dwarf_formref_die(&description->object_pointer, &entry);
    for (int i = 0; found && i < REFERENCES_MAX && !dwarf_hasattr(&entry, DW_AT_decl_line); i++)
        found = dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &entry);
    if (found && dwarf_attr(&entry, DW_AT_decl_line, &attribute))
        description->line = attribute;
    if (found && dwarf_attr(&entry, DW_AT_decl_file, &attribute))
        description->file = attribute;
}

// gcc gives such a function no linkage name.
static bool is_internal_cpp(Dwarf_Die *entry) {
    Dwarf_Die unit;
    int language = dwarf_diecu(entry, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return (language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
            language == DW_LANG_C_plus_plus_14) &&
           !dwarf_hasattr_integrate(entry, DW_AT_external);
}

static const struct code_function *describe(struct dwarf_reader *reader, Dwarf_Die *entry,
                                            struct description *description) {
    Dwarf_Die next;
    for (int i = 0; i < REFERENCES_MAX && take_reference(description, &next); i++)
        dwarf_getattrs(&next, note_attribute, description, 0);
    const char *linkage_name = string_of(&description->linkage_name);
    // glibc links its own calls to hidden aliases, such as __GI___libc_malloc.
    bool is_alias = linkage_name && text_starts_with(text_of(linkage_name), "__GI_");
    const char *symbol = linkage_name && !is_alias ? linkage_name : string_of(&description->name);
    if (!symbol)
        return NULL;
    struct code_function *function = new_function(reader, symbol);
    function->has_linkage_name = symbol == linkage_name;
    function->has_public_alias = is_alias;
    function->may_be_overload = !linkage_name && is_internal_cpp(entry);
    function->is_also_inlined = was_inlined(&description->inlining);
    function->is_local_method = !linkage_name && description->object_pointer.code;
    if (function->is_local_method && !description->line.code)
        place_at_class(description);
    function->file = file_of(reader, &description->file);
    function->line = line_of(&description->line);
    return function;
}

const struct code_function *dwarf_reader_function(struct dwarf_reader *reader, Dwarf_Die *entry,
                                                  struct code_site *call) {
    struct description description = {0};
    dwarf_getattrs(entry, note_attribute, &description, 0);
    call->file = file_of(reader, &description.call_file);
    call->line = line_of(&description.call_line);
    // Most entries only refer to their origin, which many of them share.
    Dwarf_Die origin;
    if (description.name.code || description.linkage_name.code || description.file.code ||
        description.line.code || !take_reference(&description, &origin))
        return describe(reader, entry, &description);
    uint32_t *known = id_map_at(&reader->function_of_entry, (uintptr_t)origin.addr);
    if (!*known) {
        dwarf_getattrs(&origin, note_attribute, &description, 0);
        VECTOR_PUSH(&reader->functions, describe(reader, entry, &description));
        *known = (uint32_t)reader->functions.len;
    }
    return reader->functions.items[*known - 1];
}
