#include "read/jfr/values.h"

#include "base/utf8.h"

enum string_tag { TAG_NULL, TAG_EMPTY, TAG_POOLED, TAG_UTF8, TAG_UTF16, TAG_LATIN1 };

// Real types nest three deep. The bound also stops a type that contains itself.
enum { NESTING_MAX = 16 };

void jfr_skip_event_head(struct cursor *cursor) {
    for (int i = 0; i < 3; i++)
        jfr_varint(cursor);
}

static void take_utf16(struct cursor *cursor, uint64_t len, struct buffer *out) {
    uint32_t high = 0;
    for (; len && !cursor->overrun; len--) {
        uint32_t unit = (uint16_t)jfr_varint(cursor);
        if (!out)
            continue;
        if (high && !utf16_is_low(unit))
            utf8_append(out, UTF8_REPLACEMENT);
        if (!utf16_is_high(unit) || len == 1)
            utf8_append(out, high && utf16_is_low(unit) ? utf16_combine(high, unit) : unit);
        high = utf16_is_high(unit) ? unit : 0;
    }
}

bool jfr_take_string(struct cursor *cursor, struct buffer *out, uint64_t *key) {
    uint8_t tag = cursor_u8(cursor);
    if (tag == TAG_NULL || tag == TAG_EMPTY)
        return true;
    uint64_t number = jfr_varint(cursor);
    if (tag == TAG_POOLED) {
        *key = number;
        return false;
    }
    if (tag == TAG_UTF16) {
        take_utf16(cursor, number, out);
        return true;
    }
    struct text bytes = cursor_take(cursor, number);
    cursor->overrun = cursor->overrun || tag > TAG_LATIN1;
    if (out && tag == TAG_UTF8)
        buffer_add(out, bytes);
    for (size_t i = 0; out && tag == TAG_LATIN1 && i < bytes.len; i++)
        utf8_append(out, (uint8_t)bytes.data[i]);
    return true;
}

static uint64_t take_primitive(enum jfr_encoding encoding, struct cursor *cursor) {
    uint64_t key;
    if (encoding == JFR_VARINT)
        return jfr_varint(cursor);
    if (encoding == JFR_BYTE)
        return cursor_u8(cursor);
    if (encoding == JFR_STRING)
        jfr_take_string(cursor, NULL, &key);
    else
        cursor_take(cursor, encoding == JFR_FLOAT ? sizeof(float) : sizeof(double));
    return 0;
}

// JFR_CLASS for a record in place. One without fields is refused, so that every item takes a byte
// and no count in the file can make skipping slow.
static enum jfr_encoding item_encoding(const struct jfr_field *field, struct cursor *cursor) {
    if (field->pooled)
        return JFR_VARINT;
    if (field->type && (field->type->encoding != JFR_CLASS || field->type->field_count))
        return field->type->encoding;
    cursor->overrun = true;
    return JFR_BYTE;
}

static void skip_records(const struct jfr_chunk *chunk, const struct jfr_type *type, uint64_t count,
                         struct cursor *cursor) {
    struct open_records {
        const struct jfr_type *type;
        size_t next_field;
        uint64_t left;
    } open[NESTING_MAX];
    open[0] = (struct open_records){type, 0, count};
    for (size_t depth = 1; depth && !cursor->overrun;) {
        struct open_records *top = &open[depth - 1];
        if (!top->left || top->next_field == top->type->field_count) {
            top->next_field = 0;
            depth -= !top->left || !--top->left;
            continue;
        }
        const struct jfr_field *field =
            &chunk->fields.items[top->type->first_field + top->next_field++];
        uint64_t items = field->is_array ? jfr_varint(cursor) : 1;
        enum jfr_encoding encoding = item_encoding(field, cursor);
        if (encoding != JFR_CLASS)
            for (; items && !cursor->overrun; items--)
                take_primitive(encoding, cursor);
        else if (depth < NESTING_MAX)
            open[depth++] = (struct open_records){field->type, 0, items};
        else
            cursor->overrun = true;
    }
}

void jfr_skip_value(const struct jfr_chunk *chunk, const struct jfr_type *type,
                    struct cursor *cursor) {
    if (type->encoding == JFR_CLASS)
        skip_records(chunk, type, 1, cursor);
    else
        take_primitive(type->encoding, cursor);
}

static struct jfr_value take_field(const struct jfr_chunk *chunk, const struct jfr_field *field,
                                   struct cursor *cursor) {
    uint64_t items = field->is_array ? jfr_varint(cursor) : 1;
    struct jfr_value value = {field, items, cursor->pos};
    enum jfr_encoding encoding = item_encoding(field, cursor);
    if (encoding == JFR_CLASS)
        skip_records(chunk, field->type, items, cursor);
    else if (!field->is_array)
        value.number = take_primitive(encoding, cursor);
    else
        for (; items && !cursor->overrun; items--)
            take_primitive(encoding, cursor);
    return value;
}

static bool finish_reading(struct jfr_chunk *chunk, const char *start,
                           const struct cursor *cursor) {
    uint64_t len = (uint64_t)(cursor->pos - start);
    if (cursor->overrun)
        return jfr_fail(chunk, start, "a value does not match the type that the metadata gives it");
    if (len > chunk->work_left)
        return jfr_fail(chunk, start, "constants are repeated far more than in any real recording");
    chunk->work_left -= len;
    return true;
}

bool jfr_read_record(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *cursor,
                     struct jfr_record *record) {
    const char *start = cursor->pos;
    *record = (struct jfr_record){0};
    for (size_t i = 0; i < type->field_count && !cursor->overrun; i++) {
        const struct jfr_field *field = &chunk->fields.items[type->first_field + i];
        struct jfr_value value = take_field(chunk, field, cursor);
        if (!record->values[field->role].field)
            record->values[field->role] = value;
    }
    return finish_reading(chunk, start, cursor);
}

bool jfr_read_named(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *cursor,
                    const char *const *names, struct jfr_value *values, size_t count) {
    const char *start = cursor->pos;
    memset(values, 0, count * sizeof *values);
    for (size_t i = 0; i < type->field_count && !cursor->overrun; i++) {
        const struct jfr_field *field = &chunk->fields.items[type->first_field + i];
        struct jfr_value value = take_field(chunk, field, cursor);
        for (size_t wanted = 0; field->name.len && wanted < count; wanted++)
            if (text_is(field->name, names[wanted]))
                values[wanted] = value;
    }
    return finish_reading(chunk, start, cursor);
}

static struct jfr_entry *find_in_pool(const struct jfr_chunk *chunk, const struct jfr_type *type,
                                      uint64_t key) {
    uint32_t number = type ? id_map_get(&type->pool, key) : 0;
    return number ? &chunk->entries.items[number - 1] : NULL;
}

struct jfr_entry *jfr_find_entry(const struct jfr_chunk *chunk, const struct jfr_value *value) {
    const struct jfr_field *field = value->field;
    return field && field->pooled && !field->is_array
               ? find_in_pool(chunk, field->type, value->number)
               : NULL;
}

// Sets `cursor` to where the value's content is, if it has any.
static bool locate(const struct jfr_chunk *chunk, const struct jfr_value *value,
                   struct cursor *cursor) {
    if (!value->field || !value->field->type || value->field->is_array || !jfr_ok(chunk))
        return false;
    const struct jfr_entry *entry = jfr_find_entry(chunk, value);
    *cursor =
        cursor_over(text_between(entry ? entry->at : value->at, text_end(chunk->events)), true);
    return entry || !value->field->pooled;
}

bool jfr_open(struct jfr_chunk *chunk, const struct jfr_value *value, struct jfr_record *record) {
    struct cursor cursor;
    if (locate(chunk, value, &cursor) && value->field->type->encoding == JFR_CLASS)
        return jfr_read_record(chunk, value->field->type, &cursor, record);
    *record = (struct jfr_record){0};
    return false;
}

static void read_string(struct jfr_chunk *chunk, struct cursor cursor, struct buffer *out) {
    const char *start = cursor.pos;
    uint64_t key;
    if (!jfr_take_string(&cursor, out, &key)) {
        const struct jfr_entry *entry = find_in_pool(chunk, chunk->string_type, key);
        if (!entry)
            return;
        cursor.pos = start = entry->at;
        jfr_take_string(&cursor, out, &key);
    }
    finish_reading(chunk, start, &cursor);
}

struct text jfr_text(struct jfr_chunk *chunk, const struct jfr_value *value, struct buffer *out) {
    buffer_truncate(out, 0);
    struct jfr_value inner = *value;
    struct cursor cursor;
    for (int depth = 0; depth < NESTING_MAX && locate(chunk, &inner, &cursor); depth++) {
        const struct jfr_type *type = inner.field->type;
        if (type->encoding == JFR_STRING)
            read_string(chunk, cursor, out);
        if (type->encoding != JFR_CLASS || !type->field_count)
            break;
        const char *start = cursor.pos;
        inner = take_field(chunk, &chunk->fields.items[type->first_field], &cursor);
        finish_reading(chunk, start, &cursor);
    }
    return buffer_text(out);
}
