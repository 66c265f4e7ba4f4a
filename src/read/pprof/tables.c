#include "read/pprof/tables.h"

#define JOINED "; pprof files cannot be concatenated, so give each as its own argument"

enum { DENSE_ID_SLACK = 4096, SIGNS_ENOUGH = 3 };

bool pprof_fail(const struct pprof_file *file, struct text where, const char *format, ...) {
    LOCAL_BUFFER(cause);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    return input_fail_at(file->in, (uint64_t)(where.data - file->bytes.data), "%s",
                         buffer_string(&cause));
}

struct text pprof_string(const struct pprof_file *file, uint64_t index, struct text where) {
    if (index < file->strings.len)
        return file->strings.items[index];
    pprof_fail(file, where, "string %" PRIu64 " is used, but the file has only %zu", index,
               file->strings.len);
    return text_of("");
}

bool pprof_numbers(const struct pprof_file *file, struct text message, uint64_t *numbers,
                   size_t count) {
    return protobuf_read_numbers(message, numbers, count) ||
           pprof_fail(file, message, "malformed protobuf message");
}

bool pprof_has_comment(const struct pprof_file *file, const char *comment) {
    VECTOR_EACH (index, &file->comments) {
        if (text_is(pprof_string(file, *index, file->bytes), comment))
            return true;
    }
    return false;
}

static void give_id(struct pprof_table *table, size_t number, uint64_t id) {
    if (id < table->rows.len * 4 + DENSE_ID_SLACK) {
        VECTOR_EXTEND(&table->dense, id + 1);
        table->dense.items[id] = (uint32_t)number;
    } else {
        *id_map_at(&table->sparse, id) = (uint32_t)number;
    }
}

static uint64_t id_of(const struct pprof_file *file, struct text message) {
    uint64_t numbers[LOCATION_ID + 1]; // the id has this number in all three tables
    pprof_numbers(file, message, numbers, COUNT_OF(numbers));
    return numbers[LOCATION_ID];
}

static bool add_row(struct pprof_file *file, struct pprof_table *table, const char *what,
                    struct text message) {
    uint64_t id = id_of(file, message);
    uint32_t known = id ? pprof_table_number(table, id) : 0;
    if (known && !text_equal(table->rows.items[known - 1].message, message))
        return pprof_fail(file, message, "%s %" PRIu64 " is defined twice" JOINED, what, id);
    if (known) {
        file->bend = "repeats some definitions word for word, and the repeats were passed over";
        return true;
    }
    if (table->rows.len == UINT32_MAX)
        memory_exhausted();
    VECTOR_PUSH(&table->rows, (struct pprof_row){.message = message});
    if (id || !table->without_id++)
        give_id(table, table->rows.len, id);
    return pprof_ok(file);
}

// One row without an id is row 0 of a producer that counts from there. If no row has one, they go
// by position; Pyroscope's .NET agent numbers each function as the location in its position.
static void mend_ids(struct pprof_file *file, struct pprof_table *table, const char *what) {
    if (!table->without_id)
        return;
    if (table->without_id < table->rows.len) {
        file->bend = "gives a mapping, location or function the id 0, which is reserved";
        if (table->without_id > 1)
            pprof_fail(file, pprof_table_find(table, 0)->message,
                       "a %s has no id, though others have", what);
        return;
    }
    file->bend = "leaves out the ids of a table, whose rows were therefore taken by position";
    const struct pprof_table *locations = &file->locations;
    bool paired = table == &file->functions && table->rows.len == locations->rows.len &&
                  !locations->without_id;
    if (table->rows.len > 1)
        give_id(table, 0, 0);
    for (size_t i = 0; i < table->rows.len; i++)
        give_id(table, i + 1, paired ? id_of(file, locations->rows.items[i].message) : i + 1);
}

// With no empty string at all it may have been left out, which shifts every index.
static void mend_first_string(struct pprof_file *file) {
    file->first_string = file->strings.items[0];
    if (!file->first_string.len)
        return;
    bool has_empty = false;
    VECTOR_EACH (string, &file->strings) {
        has_empty = has_empty || !string->len;
    }
    if (!has_empty)
        pprof_fail(file, file->first_string, "the first string is not empty");
    file->bend = "has its empty string elsewhere than first";
    file->strings.items[0].len = 0;
}

static bool has_right_wire_type(const struct protobuf_field *field) {
    if (field->number >= PROFILE_FIELDS || field->number == PROFILE_COMMENT)
        return true;
    bool nested = field->number <= PROFILE_STRING || field->number == PROFILE_PERIOD_TYPE;
    return field->wire == (nested ? WIRE_BYTES : WIRE_VARINT);
}

static bool index_field(struct pprof_file *file, const struct protobuf_field *field) {
    if (!has_right_wire_type(field))
        return pprof_fail(file, field->bytes, "field %" PRIu64 " has the wrong protobuf type",
                          field->number);
    switch (field->number) {
    case PROFILE_SAMPLE_TYPE:
        if (file->sample_types.len && file->strings.len &&
            text_equal(file->sample_types.items[0], field->bytes))
            return pprof_fail(file, field->bytes, "a second profile starts" JOINED);
        VECTOR_PUSH(&file->sample_types, field->bytes);
        return true;
    case PROFILE_MAPPING:
        return add_row(file, &file->mappings, "mapping", field->bytes);
    case PROFILE_LOCATION:
        return add_row(file, &file->locations, "location", field->bytes);
    case PROFILE_FUNCTION:
        return add_row(file, &file->functions, "function", field->bytes);
    case PROFILE_STRING:
        VECTOR_PUSH(&file->strings, field->bytes);
        return true;
    case PROFILE_PERIOD_TYPE:
        file->period_type = field->bytes;
        return true;
    case PROFILE_COMMENT:
        return protobuf_read_repeated(field, &file->comments) ||
               pprof_fail(file, field->bytes, "malformed list of comments");
    default:
        if (field->number == PROFILE_TIME && file->numbers[PROFILE_TIME])
            return pprof_fail(file, field->bytes, "a second profile starts" JOINED);
        if (field->number < PROFILE_FIELDS)
            file->numbers[field->number] = field->value;
        return true;
    }
}

bool pprof_file_index(struct pprof_file *file, struct input *in) {
    input_need(in, SIZE_MAX);
    file->in = in;
    file->bytes = input_window(in);
    file->period_type = text_head(file->bytes, 0);
    struct cursor cursor = cursor_over(file->bytes, false);
    struct text rest = file->bytes;
    for (struct protobuf_field field; pprof_ok(file) && protobuf_next(&cursor, &field);) {
        index_field(file, &field);
        rest = text_between(cursor.pos, cursor.end);
    }
    if (cursor.overrun)
        return pprof_fail(file, rest,
                          cursor_left(&cursor) ? "malformed protobuf field"
                                               : "the pprof file is cut short inside this field");
    if (!file->strings.len || !file->sample_types.len)
        return pprof_fail(file, rest, "the pprof file ends without its %s",
                          file->strings.len ? "sample types" : "strings");
    mend_first_string(file);
    mend_ids(file, &file->mappings, "mapping");
    mend_ids(file, &file->locations, "location");
    mend_ids(file, &file->functions, "function");
    return pprof_ok(file);
}

static void table_free(struct pprof_table *table) {
    vector_free(&table->rows);
    vector_free(&table->dense);
    id_map_free(&table->sparse);
}

void pprof_file_free(struct pprof_file *file) {
    vector_free(&file->strings);
    vector_free(&file->sample_types);
    vector_free(&file->comments);
    table_free(&file->mappings);
    table_free(&file->locations);
    table_free(&file->functions);
}

// Each of these takes a control character that no text has: the empty first string, the tag of a
// sample, or the tag of a varint field 1 or 2.
static bool is_sign_of_pprof(const struct protobuf_field *field) {
    if (field->number == PROFILE_STRING)
        return !field->bytes.len;
    bool is_type = field->number == PROFILE_SAMPLE_TYPE || field->number == PROFILE_PERIOD_TYPE;
    bool found = field->number == PROFILE_SAMPLE;
    if (field->number > PROFILE_STRING && !is_type)
        return false;
    struct cursor cursor = cursor_over(field->bytes, false);
    for (struct protobuf_field inner; protobuf_next(&cursor, &inner);) {
        bool telling = inner.wire == WIRE_VARINT && inner.number < VALUE_TYPE_FIELDS;
        if (is_type && !telling)
            return false;
        found = found || telling;
    }
    return found && !cursor.overrun;
}

bool pprof_sniff(struct text head, bool whole) {
    (void)whole; // a file that is cut short is still named as what it is
    struct cursor cursor = cursor_over(head, false);
    unsigned signs = 0;
    for (struct protobuf_field field; signs < SIGNS_ENOUGH && protobuf_next(&cursor, &field);) {
        if (!has_right_wire_type(&field))
            return false;
        signs += is_sign_of_pprof(&field);
    }
    return signs == SIGNS_ENOUGH || (signs && !cursor_left(&cursor));
}
