// Decoding a chunk's values. Functions that take only a cursor report a fault in its `overrun`;
// those that read records set the error.
#pragma once

#include "read/jfr/chunk.h"

// Unlike protobuf's, it ends at the ninth byte, which gives all of its bits.
static inline uint64_t jfr_varint(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (!(byte & 0x80))
            return value;
    }
    return value | (uint64_t)cursor_u8(cursor) << 56;
}

// Metadata and pool events start with a time, a duration and a number that profq does not need.
void jfr_skip_event_head(struct cursor *cursor);

// Appends the string to `out`, which may be NULL. If it only refers to the pool of strings, sets
// `key` and returns false.
bool jfr_take_string(struct cursor *cursor, struct buffer *out, uint64_t *key);

void jfr_skip_value(const struct jfr_chunk *chunk, const struct jfr_type *type,
                    struct cursor *cursor);

struct jfr_value {
    const struct jfr_field *field; // NULL if the record has none in this role
    uint64_t number;               // an integer, a pool key, or the length of an array
    const char *at;                // where a string, a record or an array's first item starts
};

struct jfr_record {
    struct jfr_value values[ROLE_COUNT]; // the first field in each role
};

bool jfr_read_record(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *cursor,
                     struct jfr_record *record);

// The same by name, for the fields of rarer events. An empty name asks for none.
bool jfr_read_named(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *cursor,
                    const char *const *names, struct jfr_value *values, size_t count);

// The pool entry that the value refers to. NULL if it is null, missing or not a reference.
struct jfr_entry *jfr_find_entry(const struct jfr_chunk *chunk, const struct jfr_value *value);

// Reads the record that the value is or refers to. False, with an empty record, if there is none.
bool jfr_open(struct jfr_chunk *chunk, const struct jfr_value *value, struct jfr_record *record);

// Replaces `out` with a string, or with the one inside a wrapper such as a symbol or a state.
struct text jfr_text(struct jfr_chunk *chunk, const struct jfr_value *value, struct buffer *out);
