#include "symbols/disasm/asm_dump.h"

#include "base/words.h"

// The function's place, counted from 1, or 0 with the probe ready to insert it.
static uint32_t find_function(struct asm_dump *dump, uint64_t start, struct text name,
                              struct hash_probe *probe) {
    *probe = hash_index_probe(&dump->index, hash_pair(start, hash_bytes(name.data, name.len)));
    for (uint32_t number; (number = hash_probe_next(probe));) {
        const struct asm_function *known = &dump->functions.items[number - 1];
        if (known->start == start && text_equal(known->name, name))
            return number;
    }
    return 0;
}

static struct text keep(struct asm_dump *dump, struct text text) {
    return (struct text){arena_copy(&dump->bytes, text), text.len};
}

// "name 7f00:" opens a function, which is returned.
static struct asm_function *read_heading(struct asm_dump *dump, struct text line) {
    uint64_t start;
    if (!text_strip_suffix(&line, ":") || !text_to_hex(text_take_last_word(&line), &start))
        return NULL;
    struct text name = text_trim(line);
    if (!name.len)
        return NULL;
    struct hash_probe probe;
    uint32_t number = find_function(dump, start, name, &probe);
    if (!number) {
        VECTOR_PUSH(&dump->functions, (struct asm_function){start, keep(dump, name), 0, 0});
        number = (uint32_t)dump->functions.len;
        hash_probe_insert(&probe, number);
    }
    struct asm_function *function = &dump->functions.items[number - 1];
    function->first = dump->instructions.len;
    function->count = 0;
    return function;
}

// "  1f:<tab>retq". The text keeps any further tabs.
static bool read_instruction(struct asm_dump *dump, struct asm_function *function,
                             struct text line) {
    struct text label = text_take_word(&line);
    uint64_t offset;
    if (!text_strip_suffix(&label, ":") || !text_to_hex(label, &offset))
        return false;
    if (function->count && offset < VECTOR_LAST(&dump->instructions).offset)
        return false;
    struct text text = keep(dump, text_after(line, MIN(line.len, 1)));
    VECTOR_PUSH(&dump->instructions, (struct asm_instruction){offset, text});
    function->count++;
    return true;
}

static bool is_notice(struct text line) {
    return text_starts_with(line, "disassembly larger than") || text_starts_with(line, "error: ");
}

bool asm_dump_read(struct input *in, struct asm_dump *dump) {
    struct asm_function *function = NULL;
    for (struct text line; input_line(in, &line);) {
        struct text trimmed = text_trim(line);
        if (!trimmed.len || is_notice(trimmed) ||
            (function && read_instruction(dump, function, trimmed)))
            continue;
        struct asm_function *opened = read_heading(dump, trimmed);
        if (opened)
            function = opened;
        else
            skipped_lines_add(&dump->skipped, in->line_number);
    }
    if (dump->skipped.count && !dump->functions.len)
        error_set(in->err, STATUS_BAD_INPUT,
                  "%s: line %" PRIu64 ": not an assembly dump, which starts with 'name ADDRESS:'",
                  in->path, dump->skipped.first);
    return !error_is_set(in->err);
}

void asm_dump_free(struct asm_dump *dump) {
    vector_free(&dump->functions);
    vector_free(&dump->instructions);
    hash_index_free(&dump->index);
    arena_free(&dump->bytes);
}

const struct asm_function *asm_dump_function(struct asm_dump *dump, uint64_t start,
                                             struct text name) {
    struct hash_probe probe;
    uint32_t number = find_function(dump, start, name, &probe);
    return number ? &dump->functions.items[number - 1] : NULL;
}

const struct asm_instruction *asm_dump_instruction(const struct asm_dump *dump,
                                                   const struct asm_function *function,
                                                   uint64_t address) {
    uint64_t offset = address - function->start;
    size_t end = function->first + function->count;
    size_t low = function->first;
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (dump->instructions.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < end && dump->instructions.items[low].offset == offset;
    return found ? &dump->instructions.items[low] : NULL;
}
