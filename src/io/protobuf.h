// The protocol buffer wire format. Malformed input sets the cursor's `overrun`.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "io/cursor.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct protobuf_field {
    uint64_t number;
    enum wire_type wire;
    uint64_t value;    // for WIRE_BYTES, the length that the field claims
    struct text bytes; // empty unless it is WIRE_BYTES
};

uint64_t protobuf_long_varint(struct cursor *cursor);

static inline uint64_t protobuf_varint(struct cursor *cursor) {
    if (LIKELY(cursor->pos < cursor->end && !(*cursor->pos & 0x80)))
        return (uint8_t)*cursor->pos++;
    return protobuf_long_varint(cursor);
}

// False at the end of the message, and at a malformed field.
bool protobuf_next(struct cursor *cursor, struct protobuf_field *field);

// Stores each varint field below `count` at its number; absent ones are 0. False if the message is
// malformed.
bool protobuf_read_numbers(struct text message, uint64_t *numbers, size_t count);

// Appends one occurrence of a repeated varint field, packed or not. False if it is malformed.
bool protobuf_read_repeated(const struct protobuf_field *field, u64_vector *numbers);

static inline void protobuf_add_varint(struct buffer *out, uint64_t value) {
    for (; value > 0x7F; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}

// Leaves out a 0, which is what an absent field means.
void protobuf_add_number(struct buffer *out, unsigned field, uint64_t value);
void protobuf_add_bytes(struct buffer *out, unsigned field, struct text bytes);
// Moves a nested message into `out`, leaving `message` empty for the next one.
void protobuf_add_message(struct buffer *out, unsigned field, struct buffer *message);
