#include "io/protobuf.h"

enum { WIRE_BITS = 3 };

uint64_t protobuf_long_varint(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->pos < cursor->end; shift += 7) {
        uint8_t byte = (uint8_t)*cursor->pos++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor->overrun = true;
    return 0;
}

bool protobuf_next(struct cursor *cursor, struct protobuf_field *field) {
    if (!cursor_left(cursor) || cursor->overrun)
        return false;
    uint64_t tag = protobuf_varint(cursor);
    *field = (struct protobuf_field){.number = tag >> WIRE_BITS,
                                     .wire = (enum wire_type)(tag & ((1 << WIRE_BITS) - 1)),
                                     .bytes = {cursor->pos, 0}};
    if (field->number && (field->wire == WIRE_VARINT || field->wire == WIRE_BYTES))
        field->value = protobuf_varint(cursor);
    else if (field->number && (field->wire == WIRE_FIXED64 || field->wire == WIRE_FIXED32))
        field->value = field->wire == WIRE_FIXED64 ? cursor_u64(cursor) : cursor_u32(cursor);
    else
        cursor->overrun = true;
    if (field->wire == WIRE_BYTES)
        field->bytes = cursor_take(cursor, field->value);
    return !cursor->overrun;
}

bool protobuf_read_numbers(struct text message, uint64_t *numbers, size_t count) {
    memset(numbers, 0, count * sizeof *numbers);
    struct cursor cursor = cursor_over(message, false);
    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number < count && field.wire == WIRE_VARINT)
            numbers[field.number] = field.value;
    return !cursor.overrun;
}

bool protobuf_read_repeated(const struct protobuf_field *field, u64_vector *numbers) {
    if (field->wire != WIRE_BYTES) {
        VECTOR_PUSH(numbers, field->value);
        return field->wire == WIRE_VARINT;
    }
    VECTOR_RESERVE(numbers, numbers->len + field->bytes.len);
    uint64_t *items = numbers->items;
    size_t len = numbers->len;
    uint64_t value = 0;
    unsigned shift = 0;
    // The lengths of varints cannot be predicted, so this does not branch on where one ends.
    for (size_t i = 0; i < field->bytes.len && shift < 64; i++) {
        uint8_t byte = (uint8_t)field->bytes.data[i];
        uint64_t goes_on = 0 - (uint64_t)(byte >> 7);
        value |= (uint64_t)(byte & 0x7F) << shift;
        items[len] = value;
        len += 1 + goes_on;
        value &= goes_on;
        shift = (shift + 7) & (unsigned)goes_on;
    }
    numbers->len = len;
    return shift == 0;
}

void protobuf_add_number(struct buffer *out, unsigned field, uint64_t value) {
    if (!value)
        return;
    protobuf_add_varint(out, field << WIRE_BITS | WIRE_VARINT);
    protobuf_add_varint(out, value);
}

void protobuf_add_bytes(struct buffer *out, unsigned field, struct text bytes) {
    protobuf_add_varint(out, field << WIRE_BITS | WIRE_BYTES);
    protobuf_add_varint(out, bytes.len);
    buffer_add(out, bytes);
}

void protobuf_add_message(struct buffer *out, unsigned field, struct buffer *message) {
    protobuf_add_bytes(out, field, buffer_text(message));
    buffer_truncate(message, 0);
}
