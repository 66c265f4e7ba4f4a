#include "symbols/binary.h"

#include "base/hash.h"
#include "names/demangle.h"
#include "symbols/elf/content.h"
#include "symbols/elf/eh_frame.h"
#include "symbols/llvm_symbolizer.h"
#include "symbols/mach_pe/headers.h"

#include <stdio.h>

struct binary *binary_new(struct object_set files, const struct input_options *input) {
    struct binary *binary = NEW(struct binary);
    binary->files = files;
    binary->input = input;
    pthread_mutex_init(&binary->loading, NULL);
    return binary;
}

void binary_drop(struct binary **handle) {
    struct binary *binary = *handle;
    if (!binary)
        return;
    pthread_mutex_destroy(&binary->loading);
    buffer_free(&binary->problem);
    symbol_table_free(&binary->symbols);
    symbol_table_free(&binary->stubs);
    debug_info_drop(&binary->dwarf);
    vector_free(&binary->extents);
    memory_free(binary);
    *handle = NULL;
}

const struct object *binary_symbols_file(const struct binary *binary) {
    const struct object_set *files = &binary->files;
    return files->symbols ? files->symbols : files->code ? files->code : files->debug;
}

// The file to take segments and sections from: the code if it was found, since a separate debug
// file lacks their offsets.
static const struct object *layout_file(const struct binary *binary) {
    return binary->files.code ? binary->files.code : binary_symbols_file(binary);
}

static void add_symbols(struct binary *binary, const struct object *object, uint32_t type) {
    if (!symbol_table_add(&binary->symbols, object->elf, type) && !binary->problem.len)
        buffer_printf(&binary->problem, "%s: its symbol table is damaged or cut short",
                      object->bytes.path ? object->bytes.path : "[vdso]");
}

static void add_mini_debug_info(struct symbol_table *symbols, const struct elf_file *elf) {
    LOCAL_BUFFER(bytes);
    if (!elf_load_mini_debug_info(elf, &bytes))
        return;
    SCOPED(elf_file_drop)
    struct elf_file *mini = elf_file_open(byte_source_of_memory(buffer_text(&bytes)));
    if (mini)
        symbol_table_add(symbols, mini, ELF_SHT_SYMTAB);
}

static void load_symbols(struct binary *binary) {
    const struct object_set *files = &binary->files;
    if (files->symbols)
        add_symbols(binary, files->symbols, ELF_SHT_SYMTAB);
    // A binary that is stripped in part has fewer symbols than its debug file.
    if (files->debug && files->debug != files->symbols)
        add_symbols(binary, files->debug, ELF_SHT_SYMTAB);
    if (files->code)
        add_symbols(binary, files->code, ELF_SHT_DYNSYM);
    if (files->code && !files->symbols)
        add_mini_debug_info(&binary->symbols, files->code->elf);
    symbol_table_finish(&binary->symbols);
}

void binary_load(struct binary *binary, enum lookup_depth depth) {
    if (!layout_file(binary)->elf)
        return;
    const struct object_set *files = &binary->files;
    LOCAL_BUFFER(dwarf_problem);
    pthread_mutex_lock(&binary->loading);
    // DWARF goes first, since much of it may be unpacked in the background.
    if (depth != LOOKUP_SYMBOLS && files->debug && !binary->has_loaded_dwarf) {
        binary->dwarf =
            debug_info_open(files->debug->elf, files->shared ? files->shared->elf : NULL,
                            binary->input->jobs, &dwarf_problem);
        binary->has_loaded_dwarf = true;
    }
    if (!binary->has_loaded_symbols)
        load_symbols(binary);
    binary->has_loaded_symbols = true;
    if (dwarf_problem.len && !binary->problem.len)
        buffer_add(&binary->problem, buffer_text(&dwarf_problem));
    pthread_mutex_unlock(&binary->loading);
}

static void load_extents(struct binary *binary) {
    const struct object *code = binary->files.code;
    if (binary->has_loaded_extents || !code)
        return;
    binary->has_loaded_extents = true;
    if (code->elf && !code->elf->relocatable) {
        eh_frame_add_ranges(code->elf, &binary->extents);
        symbol_table_add_stubs(&binary->stubs, code->elf, &binary->symbols);
        symbol_table_finish(&binary->stubs);
    } else if (code->format == OBJECT_MACH_O) {
        mach_o_add_function_ranges(code, &binary->extents);
    }
    ranges_flatten(&binary->extents);
}

bool binary_virtual_address(const struct binary *binary, enum address_kind kind,
                            uint64_t *address) {
    const struct object *file = layout_file(binary);
    if (kind == ADDRESS_FILE_OFFSET && file->elf)
        return elf_offset_to_address(file->elf, *address, address);
    // The segment __TEXT starts its file, so an offset there is also a relative address.
    if (kind == ADDRESS_RELATIVE || (kind == ADDRESS_FILE_OFFSET && file->format == OBJECT_MACH_O))
        return !__builtin_add_overflow(*address, file->base, address);
    return kind == ADDRESS_VIRTUAL;
}

static const struct elf_symbol *find_symbol(struct binary *binary, uint64_t address) {
    const struct elf_symbol *symbol = symbol_table_find(&binary->symbols, address);
    if (symbol)
        return symbol;
    load_extents(binary);
    if ((symbol = symbol_table_find(&binary->stubs, address)))
        return symbol;
    // A symbol without a size takes that of the unwind entry that starts with it.
    const struct address_range *extent = ranges_find(&binary->extents, address);
    symbol = extent ? symbol_table_find(&binary->symbols, extent->value) : NULL;
    return symbol && !symbol->size ? symbol : NULL;
}

struct address_kinds {
    bool unnamed_function, other_than_padding;
};

// Finds out whether any address is in a function without a symbol, and whether any is outside the
// padding between functions. PLT stubs and padding do not count as functions.
static struct address_kinds survey_addresses(struct binary *binary,
                                             const struct code_lookup *lookup) {
    const struct elf_section *text = NULL;
    VECTOR_EACH (section, &layout_file(binary)->elf->sections) {
        text = text_is(section->name, ".text") ? section : text;
    }
    struct address_kinds kinds = {0};
    VECTOR_EACH (address, &lookup->addresses) {
        bool unnamed =
            text && *address - text->address < text->size && !find_symbol(binary, *address);
        bool padding = unnamed && binary->extents.len && !ranges_find(&binary->extents, *address);
        kinds.unnamed_function |= unnamed && !padding;
        kinds.other_than_padding |= !padding;
        if (kinds.unnamed_function)
            break;
    }
    return kinds;
}

static bool is_scoped(const struct elf_symbol *symbol) {
    return text_starts_with(symbol->name, "_ZN") || text_starts_with(symbol->name, "_R");
}

// Whether two static functions have one name, so that only their files tell them apart.
static bool has_namesakes(const struct binary *binary, const struct code_lookup *lookup) {
    SCOPED(id_map_free) struct id_map seen = {0};
    const struct elf_symbol *last = NULL;
    VECTOR_EACH (address, &lookup->addresses) {
        const struct elf_symbol *symbol = symbol_table_find(&binary->symbols, *address);
        if (!symbol || symbol == last || is_scoped(symbol))
            continue;
        last = symbol;
        if ((*id_map_at(&seen, hash_bytes(symbol->name.data, symbol->name.len)))++)
            return true;
    }
    return false;
}

static bool needs_dwarf(struct binary *binary, const struct code_lookup *lookup,
                        enum lookup_depth depth) {
    if (!binary->files.debug)
        return false;
    if (depth != LOOKUP_SYMBOLS && binary->has_loaded_dwarf)
        return true;
    struct address_kinds kinds = survey_addresses(binary, lookup);
    return depth != LOOKUP_SYMBOLS ? kinds.other_than_padding
                                   : kinds.unnamed_function || has_namesakes(binary, lookup);
}

// Whether to name a function by its ELF symbol instead of by DWARF. gcc gives a static C++ function
// no linkage name in DWARF, so its mangled symbol is fuller; but if it is also inlined, the copies
// have only the DWARF name, and two names would make two rows. A C symbol is used only where it is
// the public name of an internal alias.
static bool prefers_symbol(const struct code_function *function, const struct elf_symbol *symbol,
                           enum lookup_depth depth) {
    if (!function || depth != LOOKUP_INLINED)
        return true;
    bool is_mangled = text_starts_with(symbol->name, "_Z") || text_starts_with(symbol->name, "_R");
    // Two cases use the symbol although DWARF says "inlined": a method whose DWARF name lacks its
    // class, and a clone (.isra, .constprop), which gcc also marks as inlined.
    bool joins_copies = function->is_also_inlined && !function->is_local_method &&
                        !text_find(symbol->name, ".isra") && !text_find(symbol->name, ".constprop");
    return !function->has_linkage_name &&
           ((is_mangled && !joins_copies) ||
            (function->has_public_alias && symbol->binding != ELF_STB_LOCAL));
}

static const struct code_function *name_after_symbol(const struct elf_symbol *symbol,
                                                     const struct code_function *described,
                                                     struct arena *memory) {
    struct code_function *function = code_function_new(memory, symbol->name);
    if (symbol->is_stub)
        function->name = arena_printf(memory, "%s@plt", function->name);
    function->file = described ? described->file : NULL;
    function->line = described ? described->line : 0;
    return function;
}

static void apply_symbols(struct binary *binary, struct code_lookup *lookup,
                          enum lookup_depth depth) {
    // The addresses of a function come together, so only the last one is remembered.
    const struct elf_symbol *last_symbol = NULL;
    const struct code_function *last_described = NULL, *last_named = NULL;
    for (size_t i = 0; i < lookup->addresses.len; i++) {
        struct code_answer *answer = &lookup->answers.items[i];
        const struct code_function *described = answer->function;
        if (described && described->has_linkage_name && depth == LOOKUP_INLINED)
            continue;
        const struct elf_symbol *symbol = find_symbol(binary, lookup->addresses.items[i]);
        if (!symbol || !prefers_symbol(described, symbol, depth))
            continue;
        if (symbol != last_symbol || described != last_described)
            last_named = name_after_symbol(symbol, described, &lookup->memory[0]);
        last_symbol = symbol;
        last_described = described;
        answer->function = last_named;
        answer->is_partial |= binary->dwarf && !described && !answer->innermost && !symbol->is_stub;
    }
}

static void note_lines(struct binary *binary, const struct code_lookup *lookup,
                       const struct object *file) {
    for (size_t i = 0; i < lookup->answers.len && !binary->lines_from; i++) {
        const struct code_site *site = lookup->answers.items[i].innermost;
        if (site && site->file)
            binary->lines_from = file;
    }
}

void binary_lookup(struct binary *binary, struct code_lookup *lookup, enum lookup_depth depth) {
    const struct object *file = binary->files.debug ? binary->files.debug : layout_file(binary);
    binary_load(binary, LOOKUP_SYMBOLS);
    if (!file->elf) {
        load_extents(binary);
        llvm_symbolizer_lookup(file, &binary->extents, lookup, &binary->problem);
    } else if (needs_dwarf(binary, lookup, depth)) {
        binary_load(binary, LOOKUP_LINES);
        if (binary->dwarf &&
            !debug_info_lookup(binary->dwarf, lookup, binary->input->jobs, &binary->problem))
            debug_info_drop(&binary->dwarf);
    }
    note_lines(binary, lookup, file);
    if (file->elf)
        apply_symbols(binary, lookup, depth);
}

void binary_lookup_extents(struct binary *binary, struct code_lookup *lookup) {
    binary_load(binary, LOOKUP_SYMBOLS);
    load_extents(binary);
    for (size_t i = 0; i < lookup->addresses.len; i++) {
        const struct address_range *extent =
            ranges_find(&binary->extents, lookup->addresses.items[i]);
        if (!extent)
            continue;
        char name[sizeof "fun_" + 2 * sizeof extent->value];
        snprintf(name, sizeof name, "fun_%" PRIx64, extent->value);
        struct code_function *function = code_function_new(&lookup->memory[0], text_of(name));
        function->is_placeholder = true;
        lookup->answers.items[i].function = function;
    }
}

struct address_range binary_function_extent(struct binary *binary, uint64_t address) {
    binary_load(binary, LOOKUP_SYMBOLS);
    load_extents(binary);
    const struct elf_symbol *symbol = find_symbol(binary, address);
    if (symbol && symbol->size)
        return (struct address_range){.start = symbol->start, .end = symbol->start + symbol->size};
    const struct address_range *extent = ranges_find(&binary->extents, address);
    return extent ? *extent : (struct address_range){0};
}

// What a compiler adds to the name of a part or a copy of a function, or an empty text.
static struct text clone_suffix(struct text symbol) {
    static const char *const marks[] = {".cold",       ".part.",     ".isra.",
                                        ".constprop.", ".lto_priv.", ".llvm."};
    const char *start = text_end(symbol);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *found = text_find(symbol, marks[i]);
        start = found && found < start ? found : start;
    }
    return text_between(start, text_end(symbol));
}

static struct text without_clone_suffix(struct text symbol) {
    return text_head(symbol, symbol.len - clone_suffix(symbol).len);
}

void binary_describe_address(struct binary *binary, uint64_t address, struct buffer *out) {
    binary_load(binary, LOOKUP_SYMBOLS);
    const struct elf_symbol *symbol = find_symbol(binary, address);
    if (!symbol)
        return;
    LOCAL_BUFFER(scratch);
    buffer_add(out, demangle(without_clone_suffix(symbol->name), &scratch));
    buffer_add(out, clone_suffix(symbol->name));
    buffer_add_string(out, symbol->is_stub ? "@plt" : "");
    if (address != symbol->start)
        buffer_printf(out, "+0x%" PRIx64, address - symbol->start);
}

static uint64_t stem_hash(const struct elf_symbol *symbol) {
    struct text stem = without_clone_suffix(symbol->name);
    return hash_bytes(stem.data, stem.len);
}

address_ranges binary_related_extents(struct binary *binary, const address_ranges *extents) {
    binary_load(binary, LOOKUP_SYMBOLS);
    SCOPED(id_map_free) struct id_map stems = {0};
    VECTOR_EACH (extent, extents) {
        const struct elf_symbol *symbol = symbol_table_find(&binary->symbols, extent->start);
        if (symbol)
            *id_map_at(&stems, stem_hash(symbol)) = true;
    }
    address_ranges related = {0};
    VECTOR_EACH (symbol, &binary->symbols.symbols) {
        if (stems.len && symbol->size && id_map_get(&stems, stem_hash(symbol)))
            VECTOR_PUSH(&related, (struct address_range){.start = symbol->start,
                                                         .end = symbol->start + symbol->size});
    }
    ranges_sort(&related);
    return related;
}
