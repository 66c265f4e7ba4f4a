// Containers, literals and single numbers.
#include "io/json_internal.h"

#include <math.h>

void json_free(struct json *json) {
    buffer_free(&json->unescaped);
    buffer_free(&json->skipped_brackets);
}

bool json_fail(struct json *json, const char *format, ...) {
    if (json->failed)
        return false;
    json->failed = true;
    json->owns_error = !error_is_set(json->in->err);
    LOCAL_BUFFER(cause);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    return input_fail(json->in, "%s", buffer_string(&cause));
}

bool json_forgive_cut(struct json *json) {
    if (!json->hit_end || !json->owns_error)
        return false;
    *json->in->err = (struct error){0};
    json->owns_error = false;
    return true;
}

bool json_expected(struct json *json, const char *wanted) {
    enum { SHOWN = 16 };
    if (json->failed)
        return false;
    input_need(json->in, SHOWN);
    struct text found = text_head(input_window(json->in), SHOWN);
    size_t word_len = 0;
    while (word_len < found.len && char_is_letter(found.data[word_len]))
        word_len++;
    json->hit_end =
        word_len == found.len && (found.len < strlen("false") || text_starts_with(found, "Infin"));
    if (json->hit_end)
        return json_fail(json, "the JSON is cut off: expected %s", wanted);
    if (found.data[0] == '\0')
        return json_fail(json, "expected %s, found a NUL byte", wanted);
    return json_fail(json, "expected %s, found '%.*s'", wanted, TEXT_ARG(found));
}

char json_peek_slowly(struct json *json) {
    struct input *in = json->in;
    while (!json->failed) {
        while (char_is_space(*in->pos))
            in->pos++;
        if (in->pos < in->end || !input_more(in))
            return *in->pos;
    }
    return 0;
}

bool json_extend_token(struct json *json) {
    uint64_t limit = json->in->options->limits.line_length;
    if (input_available(json->in) > limit)
        return json_fail(json, "a JSON string or number is too long" LIMIT_HINT("line-length"),
                         limit);
    return input_more(json->in);
}

bool json_enter_slowly(struct json *json, char bracket) {
    uint64_t limit = json->in->options->limits.json_depth;
    if (json_peek(json) != bracket)
        return json_expected(json, bracket == '{' ? "an object" : "an array");
    if (++json->depth > limit)
        return json_fail(json, "the JSON is nested too deeply" LIMIT_HINT("json-depth"), limit);
    json->in->pos++;
    json->at_first = true;
    return true;
}

bool json_next_member_slowly(struct json *json, char closer) {
    char c = json_peek(json);
    bool first = json->at_first;
    json->at_first = false;
    if (c == closer) {
        json->in->pos++;
        json->depth--;
        return false;
    }
    if (first ? c == '\0' : c != ',')
        return json_expected(json, closer == ']' ? "',' or ']'" : "',' or '}'");
    json->in->pos += !first;
    return true;
}

bool json_read_key(struct json *json, struct text *key) {
    if (json_peek(json) != '"')
        return json_expected(json, "a key");
    *key = json_read_string(json);
    if (UNLIKELY(*json->in->pos != ':' || json->failed)) {
        // Skipping white space may refill the window that the key points into, so copy the key.
        if (key->data != json->unescaped.data) {
            buffer_truncate(&json->unescaped, 0);
            buffer_add(&json->unescaped, *key);
            *key = buffer_text(&json->unescaped);
        }
        if (json_peek(json) != ':')
            return json_expected(json, "':'");
    }
    json->in->pos++;
    return true;
}

static inline bool take_word(struct json *json, const char *word) {
    size_t len = strlen(word);
    if (json_peek(json) != word[0] || !input_need(json->in, len) ||
        memcmp(json->in->pos, word, len) != 0)
        return false;
    json->in->pos += len;
    return true;
}

bool json_take_null(struct json *json) {
    return take_word(json, "null");
}

const char *json_take_non_finite(struct json *json) {
    static const char *const words[] = {"NaN",  "Infinity", "-Infinity", "nan",
                                        "-nan", "inf",      "-inf"};
    char first = json_peek(json);
    if (first == '"' || char_is_digit(first) || (first == '-' && char_is_digit(json->in->pos[1])))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (take_word(json, words[i]))
            return words[i];
    return NULL;
}

bool json_bool(struct json *json) {
    if (take_word(json, "true"))
        return true;
    return take_word(json, "false") ? false : json_expected(json, "true or false");
}

static inline bool is_number_char(char c) {
    return char_is_digit(c) || c == '.' || c == '-' || c == '+' || (c | 0x20) == 'e';
}

struct text json_number_token(struct json *json) {
    struct input *in = json->in;
    char first = json_peek(json);
    size_t len = 0;
    if (first != '-' && !char_is_digit(first)) {
        json_expected(json, "a number");
        return text_of("");
    }
    for (;;) {
        while (is_number_char(in->pos[len]))
            len++;
        if (len < input_available(in))
            return (struct text){in->pos, len};
        if (!json_extend_token(json))
            break;
    }
    if (json->depth == 0)
        return (struct text){in->pos, len};
    in->pos = in->end; // inside a container, the digits that reach the end may not be all of them
    json_expected(json, "the rest of a number");
    return text_of("");
}

double json_double(struct json *json) {
    int64_t whole;
    if (json_take_plain_integer(json, &whole))
        return (double)whole;
    struct text token = json_number_token(json);
    double value = 0;
    if (!text_to_double(token, &value))
        return json_fail(json, "bad number '%.*s'", TEXT_ARG(text_head(token, 40)));
    json->in->pos += token.len;
    return value;
}

int64_t json_integer_slowly(struct json *json) {
    struct text token = json_number_token(json);
    struct text digits = token;
    bool negative = text_strip_prefix(&digits, "-");
    uint64_t magnitude;
    double value = 0;
    int64_t result;
    if (text_to_u64(digits, &magnitude) && magnitude <= INT64_MAX)
        result = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    else if (text_to_double(token, &value) && fabs(value) < 0x1p63 && value == trunc(value))
        result = (int64_t)value;
    else
        return json_fail(json, "expected a whole number, found '%.*s'",
                         TEXT_ARG(text_head(token, 40)));
    json->in->pos += token.len;
    return result;
}

struct text json_string(struct json *json) {
    if (json_peek(json) == '"')
        return json_read_string(json);
    json_expected(json, "a string");
    return text_of("");
}

struct text json_scalar_text(struct json *json) {
    if (json_take_null(json))
        return text_of("");
    char first = json_peek(json);
    if (first == '"')
        return json_read_string(json);
    const char *word = json_take_non_finite(json);
    if (word)
        return text_of(word);
    if (first != '-' && !char_is_digit(first))
        return json_string(json);
    struct text token = json_number_token(json);
    json->in->pos += token.len;
    return token;
}

bool json_finish(struct json *json) {
    json_peek(json);
    if (json->in->pos < json->in->end)
        return json_expected(json, "the end of the file");
    return json_ok(json) && !error_is_set(json->in->err);
}
