#include "symbols/kernel/kallsyms.h"

#include "base/words.h"

enum { PAGE_BYTES = 4096, FUNCTION_BYTES_MAX = 1 << 20 };

void kallsyms_free(struct kallsyms *table) {
    vector_free(&table->symbols);
    arena_free(&table->names);
}

static const char *keep_module(struct kallsyms *table, struct text module) {
    if (!text_strip_prefix(&module, "[") || !text_strip_suffix(&module, "]"))
        return NULL;
    const char *last = table->symbols.len ? VECTOR_LAST(&table->symbols).module : NULL;
    return last && text_is(module, last) ? last : arena_copy(&table->names, module);
}

// A line is "ADDRESS TYPE NAME", and then "[MODULE]" for a symbol of one.
static bool add_line(struct kallsyms *table, struct text line) {
    struct text address = text_take_word(&line);
    struct text type = text_take_word(&line);
    struct text name = text_take_word(&line);
    struct kernel_symbol symbol = {0};
    if (!address.len)
        return true;
    if (type.len != 1 || !name.len ||
        !(text_to_hex(address, &symbol.address) || text_is(address, "(null)")))
        return false;
    char kind = (char)(type.data[0] | 0x20);
    bool ends_code = text_is(name, "_etext") || text_is(name, "_einittext");
    symbol.is_code = (kind == 't' || kind == 'w') && !ends_code;
    symbol.name = arena_copy(&table->names, name);
    symbol.module = keep_module(table, text_take_word(&line));
    if (name.data[0] != '$') // Arm's marks between code and data
        VECTOR_PUSH(&table->symbols, symbol);
    return true;
}

static int compare_addresses(const void *a, const void *b, const void *context) {
    (void)context;
    const struct kernel_symbol *left = a, *right = b;
    return COMPARE(left->address, right->address);
}

static bool is_sorted(const struct kallsyms *table) {
    for (size_t i = 1; i < table->symbols.len; i++)
        if (table->symbols.items[i].address < table->symbols.items[i - 1].address)
            return false;
    return true;
}

bool kallsyms_read(struct kallsyms *table, struct input *in) {
    for (struct text line; input_line(in, &line);)
        if (!add_line(table, line))
            return input_fail_line(in, "not 'ADDRESS TYPE NAME', as in /proc/kallsyms");
    if (!table->symbols.len)
        return error_set(in->err, STATUS_BAD_INPUT,
                         "%s: has no symbols; copy them with 'sudo cat /proc/kallsyms > FILE'",
                         in->path);
    if (!is_sorted(table))
        VECTOR_SORT(&table->symbols, compare_addresses, NULL);
    table->hidden = !VECTOR_LAST(&table->symbols).address;
    return !error_is_set(in->err);
}

// The number of symbols at or below the address.
static size_t count_up_to(const struct kallsyms *table, uint64_t address) {
    size_t low = 0, high = table->symbols.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool same_module(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

// The list has no sizes. A function reaches to the next symbol, or if it is the last of its part of
// the kernel, to the end of its page. Of several names the kernel lists the best first.
const struct kernel_symbol *kallsyms_find(const struct kallsyms *table, uint64_t address) {
    const struct kernel_symbol *symbols = table->symbols.items;
    size_t next = count_up_to(table, address);
    uint64_t start = next ? symbols[next - 1].address : 0;
    if (!start)
        return NULL;
    const struct kernel_symbol *found = &symbols[count_up_to(table, start - 1)];
    if (!found->is_code)
        found = &symbols[next - 1];
    bool is_followed = next < table->symbols.len &&
                       same_module(symbols[next].module, found->module) &&
                       symbols[next].address - start <= FUNCTION_BYTES_MAX;
    bool covers = is_followed || address / PAGE_BYTES == start / PAGE_BYTES;
    return found->is_code && covers ? found : NULL;
}

uint64_t kallsyms_address_of(const struct kallsyms *table, const char *name) {
    VECTOR_EACH (symbol, &table->symbols) {
        if (!symbol->module && strcmp(symbol->name, name) == 0)
            return symbol->address;
    }
    return 0;
}
