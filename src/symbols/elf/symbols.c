#include "symbols/elf/symbols.h"

#include "base/hash.h"
#include "symbols/elf/content.h"
#include "symbols/encoding.h"

#include <libelf.h>

enum { STUB_BYTES = 16, SHORT_STUB_BYTES = 8, STUB_SECTIONS_MAX = 8 };

// Loads the strings of a symbol section. The table owns them.
static struct text load_names(struct symbol_table *table, const struct elf_file *elf,
                              const struct elf_section *symbols) {
    struct buffer names = {0};
    elf_section_load(elf, elf_section_linked(elf, symbols), &names);
    VECTOR_PUSH(&table->names, names);
    return buffer_text(&names);
}

static struct text name_at(struct text names, uint32_t offset) {
    struct text name = string_table_get(names, offset);
    const char *version = memchr(name.data, '@', name.len);
    return version ? text_between(name.data, version) : name;
}

// Loads a section as an array of libelf's structs for the file's class, in this machine's byte
// order. elf_getdata would not notice that the file has changed, and cannot unpack zstd.
static bool load_entries(const struct elf_file *elf, const struct elf_section *section,
                         Elf_Type type, struct buffer *out) {
    if (!elf_section_load(elf, section, out))
        return false;
    bool wide = elf->word_size == 8;
    buffer_truncate(out,
                    out->len - out->len % (wide ? elf64_fsize : elf32_fsize)(type, 1, EV_CURRENT));
    Elf_Data data = {
        .d_buf = out->data, .d_type = type, .d_size = out->len, .d_version = EV_CURRENT};
    return (wide ? elf64_xlatetom : elf32_xlatetom)(&data, &data,
                                                    elf->big_endian ? ELFDATA2MSB : ELFDATA2LSB);
}

// Copies one symbol from load_entries. False if there is none at that index.
static bool symbol_at(const struct elf_file *elf, const struct buffer *entries, size_t index,
                      Elf64_Sym *symbol) {
    if (index >= entries->len / (elf->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)))
        return false;
    const void *items = entries->data;
    if (elf->word_size == 8) {
        *symbol = ((const Elf64_Sym *)items)[index];
    } else {
        Elf32_Sym narrow = ((const Elf32_Sym *)items)[index];
        *symbol = (Elf64_Sym){narrow.st_name,  narrow.st_info,  narrow.st_other,
                              narrow.st_shndx, narrow.st_value, narrow.st_size};
    }
    return true;
}

static bool is_function(const struct elf_file *elf, const Elf64_Sym *symbol) {
    // A module's addresses are counted from .text, and its other sections would overlap that.
    if (elf->relocatable && !(symbol->st_shndx < elf->sections.len &&
                              text_is(elf->sections.items[symbol->st_shndx].name, ".text")))
        return false;
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        return symbol->st_shndx != SHN_UNDEF;
    // Assembly often gives a size and no type.
    return type == STT_NOTYPE && symbol->st_size && symbol->st_shndx < elf->sections.len &&
           elf_section_is_code(&elf->sections.items[symbol->st_shndx]);
}

bool symbol_table_add(struct symbol_table *table, const struct elf_file *elf, uint32_t type) {
    const struct elf_section *section = elf_section_of_type(elf, type);
    LOCAL_BUFFER(bytes);
    if (!load_entries(elf, section, ELF_T_SYM, &bytes))
        return !section;
    struct text names = load_names(table, elf, section);
    uint64_t thumb_bit = elf->machine == EM_ARM;
    Elf64_Sym entry;
    for (size_t i = 0; symbol_at(elf, &bytes, i, &entry); i++) {
        if (!is_function(elf, &entry))
            continue;
        struct elf_symbol symbol = {.name = name_at(names, entry.st_name),
                                    .start = entry.st_value & ~thumb_bit,
                                    .size = entry.st_size,
                                    .binding = ELF64_ST_BIND(entry.st_info)};
        if (symbol.name.len)
            VECTOR_PUSH(&table->symbols, symbol);
    }
    return names.len > 0;
}

bool elf_section_is_stubs(const struct elf_section *section) {
    return text_starts_with(section->name, ".plt") || text_is(section->name, ".iplt");
}

// Adds a nameless symbol for each PLT stub, and notes it under the address of the GOT slot that it
// jumps through. The slot's relocation later gives the name.
static void find_stubs(struct symbol_table *table, const struct elf_file *elf,
                       const struct elf_section *section, struct id_map *stub_of_slot) {
    LOCAL_BUFFER(code);
    elf_section_load(elf, section, &code);
    size_t size = section->entry_size == SHORT_STUB_BYTES ? SHORT_STUB_BYTES : STUB_BYTES;
    for (size_t at = 0; at + size <= code.len; at += size) {
        struct text rest = {code.data + at, size};
        text_strip_prefix(&rest, "\xF3\x0F\x1E\xFA"); // endbr64
        text_strip_prefix(&rest, "\xF2");             // bnd
        if (!text_strip_prefix(&rest, "\xFF\x25"))    // jmp *displacement(%rip)
            continue;
        struct cursor operand = cursor_over(rest, false);
        uint64_t displacement = (uint64_t)(int32_t)cursor_u32(&operand);
        uint64_t slot = section->address + (uint64_t)(operand.pos - code.data) + displacement;
        VECTOR_PUSH(
            &table->symbols,
            (struct elf_symbol){.start = section->address + at, .size = size, .is_stub = true});
        *id_map_at(stub_of_slot, slot) = (uint32_t)table->symbols.len;
    }
}

struct stub_naming {
    const struct symbol_table *functions;
    struct id_map stub_of_slot; // the index of its symbol, plus 1
    struct buffer imports;
    struct text import_names;
};

static struct text target_name(const struct elf_file *elf, const struct stub_naming *naming,
                               const Elf64_Rela *relocation) {
    if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE) {
        const struct elf_symbol *resolver =
            symbol_table_find(naming->functions, (uint64_t)relocation->r_addend);
        return resolver ? resolver->name : text_of("");
    }
    Elf64_Sym import;
    return symbol_at(elf, &naming->imports, ELF64_R_SYM(relocation->r_info), &import)
               ? name_at(naming->import_names, import.st_name)
               : text_of("");
}

static void name_stubs(struct symbol_table *table, const struct elf_file *elf,
                       const struct stub_naming *naming, const char *relocations) {
    LOCAL_BUFFER(bytes);
    load_entries(elf, elf_section_named(elf, relocations), ELF_T_RELA, &bytes);
    Elf64_Rela relocation;
    for (size_t at = 0; at + sizeof relocation <= bytes.len; at += sizeof relocation) {
        memcpy(&relocation, bytes.data + at, sizeof relocation);
        uint32_t stub = id_map_get(&naming->stub_of_slot, relocation.r_offset);
        if (stub && stub <= table->symbols.len)
            table->symbols.items[stub - 1].name = target_name(elf, naming, &relocation);
    }
}

void symbol_table_add_stubs(struct symbol_table *table, const struct elf_file *elf,
                            const struct symbol_table *functions) {
    if (elf->machine != EM_X86_64 || elf->word_size != 8)
        return;
    struct stub_naming naming = {.functions = functions};
    size_t sections = 0;
    VECTOR_EACH (section, &elf->sections) {
        if (elf_section_is_stubs(section) && sections++ < STUB_SECTIONS_MAX)
            find_stubs(table, elf, section, &naming.stub_of_slot);
    }
    const struct elf_section *imports = elf_section_of_type(elf, SHT_DYNSYM);
    load_entries(elf, imports, ELF_T_SYM, &naming.imports);
    naming.import_names = load_names(table, elf, imports);
    name_stubs(table, elf, &naming, ".rela.plt");
    name_stubs(table, elf, &naming, ".rela.dyn");
    id_map_free(&naming.stub_of_slot);
    buffer_free(&naming.imports);
}

static size_t leading_underscores(struct text name) {
    size_t count = 0;
    while (count < name.len && name.data[count] == '_')
        count++;
    return count;
}

// Orders the aliases of a function with the one that a programmer would call first: malloc before
// __libc_malloc.
static int compare_aliases(const void *left, const void *right, const void *context) {
    const struct elf_symbol *symbols = context;
    const struct elf_symbol *a = &symbols[((const struct address_range *)left)->value];
    const struct elf_symbol *b = &symbols[((const struct address_range *)right)->value];
    const int orders[] = {
        COMPARE(a->size == 0, b->size == 0),
        COMPARE(a->binding == STB_LOCAL, b->binding == STB_LOCAL),
        COMPARE(leading_underscores(a->name), leading_underscores(b->name)),
        COMPARE(a->binding == STB_WEAK, b->binding == STB_WEAK),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(a->name.len, b->name.len);
}

void symbol_table_finish(struct symbol_table *table) {
    address_ranges *ranges = &table->ranges;
    for (size_t i = 0; i < table->symbols.len; i++) {
        const struct elf_symbol *symbol = &table->symbols.items[i];
        struct address_range range = {symbol->start, symbol->start + MAX(symbol->size, 1), i};
        if (symbol->name.len)
            VECTOR_PUSH(ranges, range);
    }
    ranges_sort(ranges);
    for (size_t first = 0, next = 0; first < ranges->len; first = next) {
        while (next < ranges->len && ranges->items[next].start == ranges->items[first].start)
            next++;
        sort_items(ranges->items + first, next - first, sizeof *ranges->items, compare_aliases,
                   table->symbols.items);
    }
    ranges_flatten(ranges);
}

void symbol_table_free(struct symbol_table *table) {
    VECTOR_EACH (names, &table->names) {
        buffer_free(names);
    }
    vector_free(&table->names);
    vector_free(&table->symbols);
    vector_free(&table->ranges);
}

const struct elf_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address) {
    const struct address_range *range = ranges_find(&table->ranges, address);
    return range ? &table->symbols.items[range->value] : NULL;
}
