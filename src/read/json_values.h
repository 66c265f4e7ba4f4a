// Values as the JSON formats spell them, where null stands for a member that is absent. So do NaN
// and Infinity, in the place of a number.
#pragma once

#include "io/json.h"
#include "read/builder.h"
#include "read/instant.h"

// Times and weights stay below this, so that scaling and summing them never overflows.
#define AMOUNT_MAX 1e30

// These enter the container and return true, or take a null and return false.
static inline bool json_enter_optional_object(struct json *json) {
    return (json_peek(json) != 'n' || !json_take_null(json)) && json_enter_object(json);
}

static inline bool json_enter_optional_array(struct json *json) {
    return (json_peek(json) != 'n' || !json_take_null(json)) && json_enter_array(json);
}

// A string or a number, interned. null is 0.
string_id json_name(struct json *json, struct builder *builder);
// Likewise for a pid, tid or other id, where 7, "7" and 7.0 are the same.
string_id json_id(struct json *json, struct builder *builder);
// A number below AMOUNT_MAX, which may be in quotes. null is NAN.
double json_amount(struct json *json);
// The same for a time, with all its digits.
struct instant json_instant(struct json *json);
// `value`, or 0 after failing if it is not below AMOUNT_MAX.
double json_check_amount(struct json *json, double value);
// A line or column that the file counts from `first`, now counted from 1. 0 if it is unknown.
uint32_t json_position(struct json *json, int first);
// In a file that profq wrote: the place of a string among `words`. Any other is an error, and 0.
size_t json_word(struct json *json, const char *const *words, size_t count);
enum unit json_unit(struct json *json);
