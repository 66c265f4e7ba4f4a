#include "base/utf8.h"

static bool is_character(uint32_t code) {
    return code < UTF8_INVALID && !utf16_is_high(code) && !utf16_is_low(code);
}

uint32_t utf8_take(struct text *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t available = text->len;
    *text = text_after(*text, 1);
    if (bytes[0] < 0x80)
        return bytes[0];
    size_t len = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || len > available)
        return UTF8_INVALID;
    uint32_t code = bytes[0] & (0x7FU >> len);
    for (size_t i = 1; i < len; i++) {
        if (bytes[i] >> 6 != 2)
            return UTF8_INVALID;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    if (code < least[len] || !is_character(code))
        return UTF8_INVALID;
    *text = text_after(*text, len - 1);
    return code;
}

size_t utf8_encode(uint32_t code, char out[4]) {
    static const unsigned char lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    if (!is_character(code))
        code = UTF8_REPLACEMENT;
    size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = len - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(lead[len] | code);
    return len;
}

void utf8_append(struct buffer *out, uint32_t code) {
    char bytes[4];
    buffer_add(out, (struct text){bytes, utf8_encode(code, bytes)});
}

// Covers only the large blocks of wide and of zero-width characters. wcwidth knows more, but would
// make output depend on the locale.
unsigned utf8_code_width(uint32_t code) {
    static const struct {
        uint32_t first, last;
        unsigned width;
    } blocks[] = {
        {0x0300, 0x036F, 0},   {0x1100, 0x115F, 2},   {0x1AB0, 0x1AFF, 0},   {0x1DC0, 0x1DFF, 0},
        {0x200B, 0x200F, 0},   {0x20D0, 0x20FF, 0},   {0x2E80, 0x303E, 2},   {0x3041, 0x3098, 2},
        {0x3099, 0x309A, 0},   {0x309B, 0xA4CF, 2},   {0xAC00, 0xD7A3, 2},   {0xF900, 0xFAFF, 2},
        {0xFE00, 0xFE0F, 0},   {0xFE20, 0xFE2F, 0},   {0xFE30, 0xFE6F, 2},   {0xFF01, 0xFF60, 2},
        {0xFFE0, 0xFFE6, 2},   {0x1F300, 0x1F64F, 2}, {0x1F680, 0x1F6FF, 2}, {0x1F900, 0x1FAFF, 2},
        {0x20000, 0x3FFFD, 2},
    };
    for (size_t i = 0; i < COUNT_OF(blocks) && code >= blocks[i].first; i++)
        if (code <= blocks[i].last)
            return blocks[i].width;
    return 1;
}

size_t utf8_width(struct text text) {
    size_t width = 0;
    while (text.len)
        width += utf8_code_width(utf8_take(&text));
    return width;
}

struct text utf8_head(struct text text, size_t columns) {
    size_t len = 0;
    for (struct text rest = text; rest.len; len = text.len - rest.len) {
        unsigned width = utf8_code_width(utf8_take(&rest));
        if (width > columns)
            break;
        columns -= width;
    }
    return text_head(text, len);
}

struct text utf8_tail(struct text text, size_t columns) {
    for (size_t width = utf8_width(text); width > columns;)
        width -= utf8_code_width(utf8_take(&text));
    return text;
}
