#include "symbols/disasm/x86.h"

#include <inttypes.h>

enum {
    VEX_2 = 0xC5,
    VEX_3 = 0xC4,
    EVEX = 0x62,
    MAP_0F = 1,
    MAP_0F3A = 3,
    OPCODE_VZEROUPPER = 0x77,
    INSTRUCTION_SIZE_MAX = 15,
};

// The bytes that a ModRM byte takes, together with its index byte and displacement.
static size_t addressing_size(const uint8_t *bytes) {
    unsigned mode = bytes[0] >> 6;
    bool has_index = (bytes[0] & 7) == 4;
    unsigned base = bytes[has_index] & 7;
    if (mode == 3)
        return 1;
    size_t displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    return (has_index ? 2 : 1) + displacement;
}

size_t x86_vector_size(struct text code) {
    static const uint8_t with_immediate[] = {0x70, 0x71, 0x72, 0x73, 0xC2, 0xC4, 0xC5, 0xC6};
    uint8_t bytes[INSTRUCTION_SIZE_MAX] = {0};
    memcpy(bytes, code.data, MIN(code.len, sizeof bytes));
    size_t size = bytes[0] == VEX_2 ? 2 : bytes[0] == VEX_3 ? 3 : bytes[0] == EVEX ? 4 : 0;
    unsigned map = bytes[0] == VEX_2 ? MAP_0F : bytes[1] & (bytes[0] == EVEX ? 7U : 31U);
    if (!size || !map || (bytes[0] == VEX_3 && map > MAP_0F3A))
        return 0;
    uint8_t opcode = bytes[size++];
    if (map != MAP_0F || opcode != OPCODE_VZEROUPPER)
        size += addressing_size(bytes + size);
    size +=
        map == MAP_0F3A || (map == MAP_0F && memchr(with_immediate, opcode, sizeof with_immediate));
    return size <= code.len ? size : 0;
}

static bool starts_with_any(struct text text, const char *const *prefixes) {
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static struct text last_word(const char *words) {
    const char *space = strrchr(words, ' ');
    return text_of(space ? space + 1 : words);
}

// A register that is an operand, rather than part of an address.
static bool is_register(const char *operand) {
    return operand[0] == '%' && operand[1] && operand[2] && operand[3] != ':';
}

// objdump writes a size suffix only where nothing else gives the size.
static bool size_is_implied(struct text name, const char *operands) {
    static const char *const always[] = {"call", "jmp", "ret", "push", "pop", "leave", NULL};
    static const char *const by_target[] = {"sh", "sa", "ro", "rc", NULL};
    static const char *const by_source[] = {"cvtsi2", "vcvtsi2", "crc32", NULL};
    const char *last = last_word(operands).data;
    if (starts_with_any(name, always))
        return true;
    if (starts_with_any(name, by_target))
        return is_register(last);
    return is_register(operands) ||
           (!starts_with_any(name, by_source) && is_register(last) && !strchr(last, ')'));
}

// Whether the instruction encodes a displacement, even one of 0. Some addressing forms require one,
// and a long nop has one only to be longer.
static bool has_displacement(struct text code, const char *address) {
    static const char *const needy[] = {"(,", "(%rbp", "(%r13", "(%rip", NULL};
    while (text_strip_prefix(&code, "\x66") || text_strip_prefix(&code, "\x2E"))
        continue;
    return starts_with_any(text_of(address), needy) ||
           (text_strip_prefix(&code, "\x0F\x1F") && code.len && code.data[0] & 0xC0);
}

// Capstone writes numbers below 10 without 0x, spaces after commas, no scale of 1, and no
// displacement of 0.
static void spell_operands(struct text code, const char *operands, struct buffer *out) {
    unsigned commas = 0; // since the last opening parenthesis
    char before = ',';
    for (const char *at = operands; *at; before = *at++) {
        if (char_is_digit(*at) && at[1] != 'x' && at[1] != ')' && strchr("$-:*, ", before))
            buffer_add_string(out, "0x");
        if (*at == '(' && strchr(":*, ", before) && has_displacement(code, at))
            buffer_add_string(out, "0x0");
        if (*at == ')' && commas == 1)
            buffer_add_string(out, ",1");
        commas = *at == '(' ? 0 : commas + (*at == ',');
        if (*at != ' ')
            buffer_add_char(out, *at);
    }
}

uint64_t x86_spell(struct text code, const char *mnemonic, const char *intel_mnemonic,
                   const char *operands, struct buffer *out) {
    static const char *const branches[] = {"j", "call", "loop", NULL};
    struct text name = last_word(mnemonic);
    bool has_suffix = name.len && strchr("bwlq", name.data[name.len - 1]) &&
                      text_equal(text_head(name, name.len - 1), last_word(intel_mnemonic));
    bool drops_suffix = has_suffix && size_is_implied(name, operands);
    buffer_add(out, text_head(text_of(mnemonic), strlen(mnemonic) - drops_suffix));
    buffer_add_string(out, *operands ? " " : "");
    uint64_t target = 0;
    if (starts_with_any(name, branches) && text_to_hex(text_of(operands), &target))
        buffer_printf(out, "%" PRIx64, target);
    else
        spell_operands(code, operands, out);
    return target;
}
