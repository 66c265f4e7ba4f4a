#include "base/escape.h"

#include "base/utf8.h"

static bool steers_display(uint32_t code) {
    return (code >= 0x80 && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

void escape_controls(struct buffer *out, struct text text) {
    const char *plain = text.data;
    while (text.len) {
        const char *at = text.data;
        uint32_t code = utf8_take(&text);
        bool as_byte = code < ' ' || code == 0x7F || code == UTF8_INVALID;
        if (!as_byte && !steers_display(code))
            continue;
        buffer_add(out, text_between(plain, at));
        buffer_printf(out, as_byte ? "\\x%02x" : "\\u%04x", as_byte ? (uint8_t)*at : code);
        plain = text.data;
    }
    buffer_add(out, text_between(plain, text.data));
}

void escape_clipped(struct buffer *out, struct text text, size_t columns) {
    LOCAL_BUFFER(escaped);
    escape_controls(&escaped, text);
    struct text whole = buffer_text(&escaped);
    if (utf8_width(whole) <= columns) {
        buffer_add(out, whole);
    } else if (columns > 0) {
        // Two thirds of the room go to the end, which is the most telling part of a name or path.
        struct text head = utf8_head(whole, (columns - 1) / 3);
        buffer_add(out, head);
        buffer_add_string(out, ELLIPSIS);
        buffer_add(out, utf8_tail(whole, columns - 1 - utf8_width(head)));
    }
}

void escape_shell_word(struct buffer *out, struct text text) {
    bool plain = text.len > 0;
    for (size_t i = 0; i < text.len && plain; i++) {
        char c = text.data[i];
        plain = char_is_letter(c) || char_is_digit(c) || (c && strchr("_-+=:.,/@%", c));
    }
    if (plain) {
        buffer_add(out, text);
        return;
    }
    buffer_add_char(out, '\'');
    for (struct text part; text_split(&text, '\'', &part);) {
        buffer_add(out, part);
        buffer_add_string(out, text.data ? "'\\''" : "'");
    }
}
