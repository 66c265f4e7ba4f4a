#include "symbols/elf/symbols.h"

#include "base/hash.h"
#include "symbols/elf/content.h"
#include "symbols/encoding.h"

enum { STUB_BYTES = 16, SHORT_STUB_BYTES = 8, STUB_SECTIONS_MAX = 8 };
enum { TYPE_MASK = 0xF, BINDING_SHIFT = 4 };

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

// Laid out as in a 64-bit file.
struct symbol_entry {
    uint32_t name;
    uint8_t binding_and_type, visibility;
    uint16_t section;
    uint64_t value, size;
};
_Static_assert(sizeof(struct symbol_entry) == ELF64_SYMBOL_BYTES, "it has no padding");

static struct symbol_entry take_symbol(const struct elf_file *elf, struct cursor fields) {
    bool wide = elf->word_size == 8;
    struct symbol_entry symbol = {.name = cursor_u32(&fields)};
    symbol.value = wide ? 0 : cursor_u32(&fields);
    symbol.size = wide ? 0 : cursor_u32(&fields);
    symbol.binding_and_type = cursor_u8(&fields);
    symbol.visibility = cursor_u8(&fields);
    symbol.section = cursor_u16(&fields);
    if (wide) {
        symbol.value = cursor_u64(&fields);
        symbol.size = cursor_u64(&fields);
    }
    return symbol;
}

// False if there is none at that index.
static bool symbol_at(const struct elf_file *elf, const struct buffer *entries, size_t index,
                      struct symbol_entry *symbol) {
    size_t size = elf->word_size == 8 ? ELF64_SYMBOL_BYTES : ELF32_SYMBOL_BYTES;
    if ((index + 1) * size > entries->len)
        return false;
    struct text bytes = {entries->data + index * size, size};
    if (LIKELY(size == sizeof *symbol && !elf->big_endian))
        memcpy(symbol, bytes.data, sizeof *symbol);
    else
        *symbol = take_symbol(elf, cursor_over(bytes, elf->big_endian));
    return true;
}

static bool is_function(const struct elf_file *elf, const struct symbol_entry *symbol) {
    // A module's addresses are counted from .text, and its other sections would overlap that.
    if (elf->relocatable && !(symbol->section < elf->sections.len &&
                              text_is(elf->sections.items[symbol->section].name, ".text")))
        return false;
    unsigned type = symbol->binding_and_type & TYPE_MASK;
    if (type == ELF_STT_FUNC || type == ELF_STT_GNU_IFUNC)
        return symbol->section != ELF_SHN_UNDEF;
    // Assembly often gives a size and no type.
    return type == ELF_STT_NOTYPE && symbol->size && symbol->section < elf->sections.len &&
           elf_section_is_code(&elf->sections.items[symbol->section]);
}

bool symbol_table_add(struct symbol_table *table, const struct elf_file *elf, uint32_t type) {
    const struct elf_section *section = elf_section_of_type(elf, type);
    LOCAL_BUFFER(bytes);
    if (!elf_section_load(elf, section, &bytes))
        return !section;
    struct text names = load_names(table, elf, section);
    uint64_t thumb_bit = elf->machine == ELF_EM_ARM;
    struct symbol_entry entry;
    for (size_t i = 0; symbol_at(elf, &bytes, i, &entry); i++) {
        if (!is_function(elf, &entry))
            continue;
        struct elf_symbol symbol = {.name = name_at(names, entry.name),
                                    .start = entry.value & ~thumb_bit,
                                    .size = entry.size,
                                    .binding = entry.binding_and_type >> BINDING_SHIFT};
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
                               uint64_t symbol_and_type, uint64_t addend) {
    if ((uint32_t)symbol_and_type == ELF_R_X86_64_IRELATIVE) {
        const struct elf_symbol *resolver = symbol_table_find(naming->functions, addend);
        return resolver ? resolver->name : text_of("");
    }
    struct symbol_entry import;
    return symbol_at(elf, &naming->imports, symbol_and_type >> 32, &import)
               ? name_at(naming->import_names, import.name)
               : text_of("");
}

static void name_stubs(struct symbol_table *table, const struct elf_file *elf,
                       const struct stub_naming *naming, const char *relocations) {
    LOCAL_BUFFER(bytes);
    elf_section_load(elf, elf_section_named(elf, relocations), &bytes);
    for (struct cursor entries = elf_cursor(elf, &bytes);
         cursor_left(&entries) >= ELF64_RELOCATION_BYTES;) {
        uint32_t stub = id_map_get(&naming->stub_of_slot, cursor_u64(&entries));
        uint64_t symbol_and_type = cursor_u64(&entries), addend = cursor_u64(&entries);
        if (stub && stub <= table->symbols.len)
            table->symbols.items[stub - 1].name = target_name(elf, naming, symbol_and_type, addend);
    }
}

void symbol_table_add_stubs(struct symbol_table *table, const struct elf_file *elf,
                            const struct symbol_table *functions) {
    if (elf->machine != ELF_EM_X86_64 || elf->word_size != 8)
        return;
    struct stub_naming naming = {.functions = functions};
    size_t sections = 0;
    VECTOR_EACH (section, &elf->sections) {
        if (elf_section_is_stubs(section) && sections++ < STUB_SECTIONS_MAX)
            find_stubs(table, elf, section, &naming.stub_of_slot);
    }
    const struct elf_section *imports = elf_section_of_type(elf, ELF_SHT_DYNSYM);
    elf_section_load(elf, imports, &naming.imports);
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
        COMPARE(a->binding == ELF_STB_LOCAL, b->binding == ELF_STB_LOCAL),
        COMPARE(leading_underscores(a->name), leading_underscores(b->name)),
        COMPARE(a->binding == ELF_STB_WEAK, b->binding == ELF_STB_WEAK),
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
