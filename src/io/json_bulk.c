// Reading and skipping long arrays, which is most of the work in a large profile.
#include "io/json_internal.h"

#include "base/words.h"
#include "io/plain_runs.h"

#include <math.h>

double json_number_or_literal(struct json *json) {
    char first = json_peek(json);
    if (first == 't' || first == 'f')
        return json_bool(json);
    bool absent = !char_is_digit(first) && (json_take_null(json) || json_take_non_finite(json));
    return absent ? (double)NAN : json_double(json);
}

size_t json_plain_integers(struct json *json, int32_t *out, size_t capacity) {
    return json_ok(json) ? plain_read_integers(&json->in->pos, out, capacity, simd_widest()) : 0;
}

size_t json_plain_decimals(struct json *json, double *out, size_t capacity) {
    return json_ok(json) ? plain_read_decimals(&json->in->pos, out, capacity, simd_widest()) : 0;
}

double json_number_run(struct json *json, uint64_t *count) {
    struct input *in = json->in;
    struct text token = json_number_token(json);
    double value = json_double(json);
    *count = 1;
    if (!json_ok(json) || *in->pos != ',')
        return value;
    // A run's text equals itself shifted by one item. A repeat needs its comma, or it may go on.
    size_t step = token.len + 1;
    struct text run = text_between(token.data, in->end);
    size_t repeats = text_common_prefix(run, text_after(run, step)) / step;
    *count += repeats;
    in->pos += repeats * step;
    return value;
}

// Takes a scalar, or only the opening of a container.
static void begin_value(struct json *json) {
    char first = json_peek(json);
    int64_t plain;
    if (json_take_plain_integer(json, &plain))
        return;
    if (first == '"') {
        json_read_string(json);
    } else if (first == '[' || first == '{') {
        buffer_add_char(&json->skipped_brackets, first);
        (first == '[' ? json_enter_array : json_enter_object)(json);
    } else if (first == '-' || char_is_digit(first)) {
        if (first == '-' && json_take_non_finite(json))
            return;
        struct text token = json_number_token(json);
        json->in->pos += token.len;
        if (token.len && !char_is_digit(token.data[token.len - 1]))
            json_expected(json, "a digit");
    } else if (first == 't' || first == 'f') {
        json_bool(json);
    } else if (!json_take_null(json) && !json_take_non_finite(json)) {
        json_expected(json, "a value");
    }
}

static void close_brackets(struct json *json) {
    struct buffer *open = &json->skipped_brackets;
    while (open->len && json_ok(json)) {
        bool in_array = open->data[open->len - 1] == '[';
        if (in_array && !json->at_first)
            json->in->pos = plain_skip_items(json->in->pos, simd_widest());
        struct text key;
        if (in_array ? json_next_item(json) : json_next_key(json, &key))
            begin_value(json);
        else
            buffer_truncate(open, open->len - 1);
    }
}

void json_skip(struct json *json) {
    buffer_truncate(&json->skipped_brackets, 0);
    begin_value(json);
    close_brackets(json);
}

void json_skip_other_items(struct json *json) {
    buffer_truncate(&json->skipped_brackets, 0);
    buffer_add_char(&json->skipped_brackets, '[');
    close_brackets(json);
}
