// Taking a line of text apart at its spaces and tabs.
#pragma once

#include "base/text.h"

// Takes any spaces and the word after them off `rest`. The word is empty at the end.
static inline struct text text_take_word(struct text *rest) {
    const char *start = rest->data;
    const char *end = text_end(*rest);
    while (start < end && char_is_space(*start))
        start++;
    const char *stop = start;
    while (stop < end && !char_is_space(*stop))
        stop++;
    *rest = text_between(stop, end);
    return text_between(start, stop);
}

// Takes the word after the last space off `rest`, which keeps that space.
static inline struct text text_take_last_word(struct text *rest) {
    const char *end = text_end(*rest);
    while (rest->len && !char_is_space(rest->data[rest->len - 1]))
        rest->len--;
    return text_between(text_end(*rest), end);
}

static inline struct text text_trim_end(struct text text) {
    while (text.len && char_is_space(text.data[text.len - 1]))
        text.len--;
    return text;
}

// Whether any byte of the text is one of `set`.
static inline bool text_has_any(struct text text, const char *set) {
    for (; *set && text.len; set++)
        if (memchr(text.data, *set, text.len))
            return true;
    return false;
}

// Takes ":12" off the end of "file.c:12".
static inline bool text_strip_line_number(struct text *place, uint32_t *line) {
    const char *colon = text_find_last(*place, ':');
    uint64_t number;
    if (!colon || !text_to_u64(text_between(colon + 1, text_end(*place)), &number) ||
        number > UINT32_MAX)
        return false;
    *place = text_between(place->data, colon);
    *line = (uint32_t)number;
    return true;
}

// The '(' that pairs with the ')' at the end of the text, or NULL.
static inline const char *text_find_last_group(struct text text) {
    size_t depth = 0;
    for (size_t at = text_ends_with(text, ")") ? text.len : 0; at-- > 0;) {
        depth += text.data[at] == ')';
        if (text.data[at] == '(' && --depth == 0)
            return text.data + at;
    }
    return NULL;
}

static inline uint64_t text_difference_at(struct text a, struct text b, size_t at) {
    uint64_t left;
    uint64_t right;
    memcpy(&left, a.data + at, sizeof left);
    memcpy(&right, b.data + at, sizeof right);
    return left ^ right;
}

// How many bytes both start with.
static inline size_t text_common_prefix(struct text a, struct text b) {
    const size_t word = sizeof(uint64_t);
    size_t len = MIN(a.len, b.len);
    size_t at = 0;
    while (at + 4 * word <= len &&
           !(text_difference_at(a, b, at) | text_difference_at(a, b, at + word) |
             text_difference_at(a, b, at + 2 * word) | text_difference_at(a, b, at + 3 * word)))
        at += 4 * word;
    for (; at + word <= len; at += word)
        if (text_difference_at(a, b, at))
            return at + (size_t)__builtin_ctzll(text_difference_at(a, b, at)) / 8;
    while (at < len && a.data[at] == b.data[at])
        at++;
    return at;
}

// Takes what comes before the next CR or LF off `rest`, and that one byte.
static inline struct text text_take_line(struct text *rest) {
    size_t len = 0;
    while (len < rest->len && rest->data[len] != '\n' && rest->data[len] != '\r')
        len++;
    struct text line = text_head(*rest, len);
    *rest = text_after(*rest, MIN(len + 1, rest->len));
    return line;
}
