#include "read/instant.h"

enum { WHOLE_DIGITS_MAX = 19 };

static struct text take_digits(struct text *rest) {
    size_t len = 0;
    while (len < rest->len && char_is_digit(rest->data[len]))
        len++;
    struct text digits = text_head(*rest, len);
    *rest = text_after(*rest, len);
    return digits;
}

// `rest` is all that follows the digits.
static bool parse_exponent(struct text rest, uint64_t *exponent) {
    if (!text_strip_prefix(&rest, "e") && !text_strip_prefix(&rest, "E"))
        return false;
    text_strip_prefix(&rest, "+");
    return text_to_u64(rest, exponent) && *exponent <= WHOLE_DIGITS_MAX;
}

static double fraction_of(struct text decimals) {
    uint64_t digits = 0;
    uint64_t scale = 1;
    for (size_t i = 0; i < decimals.len && i < WHOLE_DIGITS_MAX; i++, scale *= 10)
        digits = digits * 10 + (uint64_t)(decimals.data[i] - '0');
    return (double)digits / (double)scale;
}

bool instant_parse(struct text text, struct instant *instant) {
    struct text digits = take_digits(&text);
    bool has_point = text_strip_prefix(&text, ".");
    struct text decimals = take_digits(&text);
    uint64_t exponent = 0;
    if (!digits.len || (has_point && !decimals.len) ||
        (text.len && !parse_exponent(text, &exponent)) || digits.len + exponent > WHOLE_DIGITS_MAX)
        return false;
    uint64_t whole = 0;
    for (size_t i = 0; i < digits.len; i++)
        whole = whole * 10 + (uint64_t)(digits.data[i] - '0');
    for (size_t i = 0; i < exponent; i++)
        whole = whole * 10 + (i < decimals.len ? (uint64_t)(decimals.data[i] - '0') : 0);
    *instant = (struct instant){(int64_t)whole, fraction_of(text_after(decimals, exponent))};
    return whole <= INT64_MAX;
}
