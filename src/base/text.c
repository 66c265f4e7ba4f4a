#include "base/text.h"

#include "base/memory.h"
#include "base/words.h"

#include <math.h>
#include <stdlib.h>

struct text text_trim(struct text text) {
    while (text.len && char_is_space(text.data[0]))
        text = text_after(text, 1);
    return text_trim_end(text);
}

const char *text_find(struct text text, const char *needle) {
    // memmem first fills a table, which costs more than searching a short name.
    const char *first = text.len && *needle ? memchr(text.data, *needle, text.len) : text.data;
    return text.len && first
               ? memmem(first, (size_t)(text_end(text) - first), needle, strlen(needle))
               : NULL;
}

struct text text_base_name(struct text path) {
    for (size_t start = path.len; start > 0; start--)
        if (path.data[start - 1] == '/' || path.data[start - 1] == '\\')
            return text_after(path, start);
    return path;
}

bool text_split(struct text *rest, char separator, struct text *part) {
    if (!rest->data)
        return false;
    const char *found = memchr(rest->data, separator, rest->len);
    *part = found ? text_between(rest->data, found) : *rest;
    *rest = found ? text_after(*rest, part->len + 1) : (struct text){0};
    return true;
}

bool text_to_u64(struct text text, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < text.len; i++)
        if (!char_is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(text.data[i] - '0'), &sum))
            return false;
    *value = sum;
    return text.len > 0;
}

bool text_to_hex(struct text text, uint64_t *value) {
    if (!text_strip_prefix(&text, "0x"))
        text_strip_prefix(&text, "0X");
    uint64_t sum = 0;
    bool is_valid = text.len > 0;
    // Without branches, since digits and letters come at random.
    for (size_t i = 0; i < text.len; i++) {
        unsigned c = (unsigned char)text.data[i];
        is_valid &= ((c - '0' < 10) | ((c | 0x20) - 'a' < 6)) & !(sum >> 60);
        sum = sum << 4 | ((c & 0xF) + 9 * (c >> 6));
    }
    if (is_valid)
        *value = sum;
    return is_valid;
}

// A shortcut past strtod. A number of up to 15 digits and its power of ten are both exact as
// doubles, so dividing one by the other rounds correctly.
static bool parse_short_decimal(struct text text, double *value) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = text_strip_prefix(&text, "-");
    if (text.len == 0 || text.len > 16)
        return false;
    int64_t digits = 0;
    size_t decimals = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (char_is_digit(text.data[i]))
            digits = digits * 10 + (text.data[i] - '0');
        else if (text.data[i] == '.' && !decimals && i + 1 < text.len)
            decimals = text.len - i - 1;
        else
            return false;
    }
    *value = (double)(negative ? -digits : digits) / powers[decimals];
    return true;
}

bool text_to_double(struct text text, double *value) {
    if (parse_short_decimal(text, value))
        return true;
    for (size_t i = 0; i < text.len; i++) // strtod would also take spaces, hex, inf and nan
        if (!char_is_digit(text.data[i]) && (!text.data[i] || !strchr("+-.eE", text.data[i])))
            return false;
    if (text.len == 0)
        return false;
    char small[64];
    OWNED char *large = text.len < sizeof small ? NULL : memory_alloc(text.len + 1, 1);
    char *copy = memcpy(large ? large : small, text.data, text.len);
    copy[text.len] = '\0';
    char *end;
    *value = strtod(copy, &end); // LC_NUMERIC is never set, so the point is a point
    return end == copy + text.len && isfinite(*value);
}
