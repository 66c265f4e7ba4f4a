// UTF-8 text, addressed as JavaScript does it: by lines, and by columns of UTF-16 units.
#pragma once

#include "base/text.h"
#include "base/vector.h"

// Both count from 0.
struct position {
    uint32_t line, column;
};

static inline int position_compare(struct position a, struct position b) {
    return a.line != b.line ? COMPARE(a.line, b.line) : COMPARE(a.column, b.column);
}

struct script_text {
    struct text text; // borrowed, without a byte order mark

    // The rest is private. Between two marks, each byte is a column.
    VECTOR(struct text_mark {
        struct position position;
        uint32_t offset;
    }) marks;
};

// Offsets are 32 bits wide, so no more than this is indexed.
enum { SCRIPT_BYTES_MAX = 1 << 30 };

struct script_text script_text_index(struct text text);
void script_text_free(struct script_text *script);

// NULL if the text has no such position. The end of a line is one.
const char *script_text_at(const struct script_text *script, struct position position);
struct position script_text_position(const struct script_text *script, const char *at);

// Of an identifier, a keyword or a number.
static inline bool char_is_in_word(char c) {
    return char_is_letter(c) || char_is_digit(c) || c == '_' || c == '$' || c == '#' ||
           (unsigned char)c >= 0x80;
}

// The word that starts at `at`, and the one that ends there or at spaces before it. May be empty.
struct text script_word_at(const struct script_text *script, const char *at);
struct text script_word_before(const struct script_text *script, const char *at);
