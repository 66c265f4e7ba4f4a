// A streaming pull scanner for JSON: the reader asks for what it expects, and no tree is built.
//
//     for (json_enter_object(json); json_next_key(json, &key);)
//         if (text_is(key, "name")) name = json_string(json);
//         else json_skip(json);
//
// The first fault sets the input's error. From then on every call returns false, 0 or nothing, so
// loops end by themselves and a reader tests json_ok once, before it relies on what it read.
#pragma once

#include "base/buffer.h"
#include "io/input.h"

// Start as {.in = input}.
struct json {
    struct input *in;
    bool failed;
    bool hit_end; // the fault is that the input ended

    // The rest is private.
    bool owns_error; // the input's error is this scanner's fault, and not an earlier one
    bool at_first;   // nothing has been read yet of the container last entered
    uint64_t depth;
    struct buffer unescaped, skipped_brackets;
};

void json_free(struct json *json);

static inline bool json_ok(const struct json *json) {
    return !json->failed;
}

// Reports "PATH: byte N: ..." and stops the scanner. Always returns false.
bool json_fail(struct json *json, const char *format, ...) PRINTF_LIKE(2, 3);

// If the only fault is that the input ended, withdraws the error and returns true. For formats
// that can be read as far as they go. The scanner stays stopped.
bool json_forgive_cut(struct json *json);

// The general paths of the inline functions below.
char json_peek_slowly(struct json *json);
bool json_enter_slowly(struct json *json, char bracket);
bool json_next_member_slowly(struct json *json, char closer);
int64_t json_integer_slowly(struct json *json);
bool json_read_key(struct json *json, struct text *key);

// The next byte that is not white space, unread: '{', '[', '"', 'n' and so on. 0 at the end.
static inline char json_peek(struct json *json) {
    char c = *json->in->pos;
    return LIKELY((unsigned char)c > ' ' && !json->failed) ? c : json_peek_slowly(json);
}

static inline bool json_enter(struct json *json, char bracket) {
    struct input *in = json->in;
    if (UNLIKELY(*in->pos != bracket || json->failed ||
                 json->depth >= in->options->limits.json_depth))
        return json_enter_slowly(json, bracket);
    in->pos++;
    json->depth++;
    json->at_first = true;
    return true;
}

static inline bool json_enter_object(struct json *json) {
    return json_enter(json, '{');
}

static inline bool json_enter_array(struct json *json) {
    return json_enter(json, '[');
}

static inline bool json_next_member(struct json *json, char closer) {
    struct input *in = json->in;
    char c = *in->pos;
    bool more = c != closer;
    if (UNLIKELY(json->failed || (more && (json->at_first ? c <= ' ' : c != ','))))
        return json_next_member_slowly(json, closer);
    in->pos += !(more && json->at_first);
    json->depth -= !more;
    json->at_first = false;
    return more;
}

// False once the container is closed. A value must be read or skipped after each true. The key is
// valid until the next call of any function here.
static inline bool json_next_key(struct json *json, struct text *key) {
    return json_next_member(json, '}') && json_read_key(json, key);
}

static inline bool json_next_item(struct json *json) {
    return json_next_member(json, ']');
}

// A shortcut for a producer's usual order: takes the next key if it is this short literal, plainly
// spelled. False says nothing about what comes next, so json_next_key must handle the key too.
static inline bool json_take_key(struct json *json, const char *key) {
    const char *at = json->in->pos;
    size_t len = strlen(key);
    if (json->failed || (!json->at_first && *at++ != ','))
        return false;
    if (*at != '"' || memcmp(at + 1, key, len) != 0 || memcmp(at + 1 + len, "\":", 2) != 0)
        return false;
    json->in->pos = at + len + 3;
    json->at_first = false;
    return true;
}

// Takes a null if that is what comes next.
bool json_take_null(struct json *json);
// Takes NaN or Infinity, as Python and printf spell them, if that is what comes next. JSON has
// neither, but tracers write them. Returns the spelling, or NULL.
const char *json_take_non_finite(struct json *json);
// Valid until the next call of any function here. A lone surrogate becomes U+FFFD.
struct text json_string(struct json *json);
// A string, a number as it is spelled, or nothing for null.
struct text json_scalar_text(struct json *json);
bool json_bool(struct json *json);
double json_double(struct json *json);

// Takes a few digits that end a member, if that is what comes next.
static inline bool json_take_plain_integer(struct json *json, int64_t *integer) {
    enum { SAFE_DIGITS = 18 };
    const char *start = json->in->pos;
    const char *at = start;
    uint64_t value = 0;
    for (; char_is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    bool ended = *at == ',' || *at == ']' || *at == '}';
    if (UNLIKELY(at == start || at - start > SAFE_DIGITS || !ended || json->failed))
        return false;
    json->in->pos = at;
    *integer = (int64_t)value;
    return true;
}

// Also accepts 1.0 and 1e3.
static inline int64_t json_integer(struct json *json) {
    int64_t integer;
    return LIKELY(json_take_plain_integer(json, &integer)) ? integer : json_integer_slowly(json);
}

// Passes over any value, checking its structure.
void json_skip(struct json *json);
// Passes over the other items of the array in which one was just read, and its end.
void json_skip_other_items(struct json *json);
// Fails unless only white space remains.
bool json_finish(struct json *json);

// null, NaN and Infinity become NAN, and false and true 0 and 1.
double json_number_or_literal(struct json *json);
// After an item of an array, takes up to `capacity` more as plain_read_integers does. Much faster
// than item by item.
size_t json_plain_integers(struct json *json, int32_t *out, size_t capacity);
// The same as plain_read_decimals does.
size_t json_plain_decimals(struct json *json, double *out, size_t capacity);
// Reads a number in an array, and any items that directly follow with the same spelling.
// `count` is how many that makes.
double json_number_run(struct json *json, uint64_t *count);
