#include "read/json_values.h"

#include <math.h>

string_id json_name(struct json *json, struct builder *builder) {
    return builder_string(builder, json_scalar_text(json));
}

string_id json_id(struct json *json, struct builder *builder) {
    bool quoted = json_peek(json) == '"';
    const char *start = json->in->pos;
    int64_t plain;
    if (json_take_plain_integer(json, &plain))
        return builder_string(builder, text_between(start, json->in->pos));
    struct text spelled = json_scalar_text(json);
    double number;
    if (!quoted && text_to_double(spelled, &number) && fabs(number) < 0x1p53 &&
        number == trunc(number))
        return builder_number(builder, (int64_t)number);
    return builder_string(builder, spelled);
}

double json_check_amount(struct json *json, double value) {
    if (LIKELY(fabs(value) < AMOUNT_MAX))
        return value;
    return isnan(value) ? json_fail(json, "expected a number, found null")
                        : json_fail(json, "the number %g is too large", value);
}

static bool take_absent(struct json *json) {
    return !char_is_digit(json_peek(json)) && (json_take_null(json) || json_take_non_finite(json));
}

static double amount_of(struct json *json, struct text spelled) {
    double value;
    if (text_to_double(spelled, &value))
        return json_check_amount(json, value);
    if (text_is(spelled, "NaN"))
        return NAN;
    return json_fail(json, "expected a number, found \"%.*s\"", TEXT_ARG(text_head(spelled, 40)));
}

double json_amount(struct json *json) {
    if (take_absent(json))
        return NAN;
    if (json_peek(json) != '"')
        return json_check_amount(json, json_double(json));
    return amount_of(json, json_string(json));
}

struct instant json_instant(struct json *json) {
    struct instant instant = {0};
    char first = json_peek(json);
    if (json_take_plain_integer(json, &instant.whole))
        return instant;
    if (first != '"' && !char_is_digit(first))
        return (struct instant){.rest = json_amount(json)};
    struct text spelled = json_scalar_text(json);
    return instant_parse(spelled, &instant) ? instant
                                            : (struct instant){.rest = amount_of(json, spelled)};
}

uint32_t json_position(struct json *json, int first) {
    double position = json_amount(json) + 1 - first;
    return position >= 1 && position <= UINT32_MAX ? (uint32_t)position : 0;
}

size_t json_word(struct json *json, const char *const *words, size_t count) {
    struct text word = json_string(json);
    for (size_t at = 0; at < count; at++)
        if (text_is(word, words[at]))
            return at;
    return json_fail(json, "unknown word '%.*s'; update profq", TEXT_ARG(text_head(word, 40)));
}

enum unit json_unit(struct json *json) {
    const char *const names[] = {unit_name(UNIT_SAMPLES), unit_name(UNIT_NANOSECONDS),
                                 unit_name(UNIT_BYTES), unit_name(UNIT_COUNT)};
    return (enum unit)json_word(json, names, COUNT_OF(names));
}
