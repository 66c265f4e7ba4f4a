#include "read/gecko/document.h"

#include <math.h>

static const char *const column_names[COLUMN_COUNT] = {
    [COLUMN_STACK] = "stack",     [COLUMN_TIME] = "time",         [COLUMN_CPU] = "threadCPUDelta",
    [COLUMN_PREFIX] = "prefix",   [COLUMN_FRAME] = "frame",       [COLUMN_LOCATION] = "location",
    [COLUMN_LINE] = "line",       [COLUMN_CATEGORY] = "category", [COLUMN_NAME] = "name",
    [COLUMN_START] = "startTime", [COLUMN_END] = "endTime",       [COLUMN_PHASE] = "phase",
    [COLUMN_CHANGE] = "count",
};

static void parse_schema(struct json *json, struct gecko_table *table) {
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        size_t column = 0;
        while (column < COLUMN_COUNT && !text_is(key, column_names[column]))
            column++;
        if (column < COLUMN_COUNT)
            table->positions[column] = json_position(json, 0);
        else
            json_skip(json);
    }
}

static double parse_cell(struct json *json) {
    char first = json_peek(json);
    if (!char_is_digit(first) && json_take_non_finite(json))
        return NAN;
    if (first == '-' || char_is_digit(first))
        return json_check_amount(json, json_double(json));
    if (json_take_null(json))
        return NAN;
    json_skip(json);
    return HUGE_VAL;
}

static void parse_rows(struct json *json, struct gecko_table *table,
                       struct marker_payloads *payloads) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        for (json_enter_array(json); json_next_item(json);) {
            bool is_payload = payloads && json_peek(json) == '{';
            if (is_payload)
                marker_payloads_parse(payloads, json, table->row_ends.len);
            VECTOR_PUSH(&table->cells, is_payload ? HUGE_VAL : parse_cell(json));
        }
        VECTOR_PUSH(&table->row_ends, table->cells.len);
    }
}

void gecko_parse_table(struct json *json, struct gecko_table *table,
                       struct marker_payloads *payloads) {
    table->offset = input_offset(json->in);
    struct text key;
    for (bool any = json_enter_optional_object(json); any && json_next_key(json, &key);) {
        if (text_is(key, "schema"))
            parse_schema(json, table);
        else if (text_is(key, "data"))
            parse_rows(json, table, payloads);
        else
            json_skip(json);
    }
}

static void parse_strings(struct json *json, struct gecko_thread *thread, struct arena *strings) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        struct text text = json_scalar_text(json);
        VECTOR_PUSH(&thread->strings, (struct text){arena_copy(strings, text), text.len});
    }
}

struct gecko_thread gecko_parse_thread(struct json *json, struct builder *builder,
                                       struct arena *strings) {
    struct gecko_thread thread = {0};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "name"))
            thread.identity.name = json_name(json, builder);
        else if (text_is(key, "processName"))
            thread.identity.process = json_name(json, builder);
        else if (text_is(key, "processType"))
            thread.process_type = json_name(json, builder);
        else if (text_is(key, "tid"))
            thread.identity.tid = json_id(json, builder);
        else if (text_is(key, "pid"))
            thread.identity.pid = json_id(json, builder);
        else if (text_is(key, "samples"))
            gecko_parse_table(json, &thread.samples, NULL);
        else if (text_is(key, "stackTable"))
            gecko_parse_table(json, &thread.stacks, NULL);
        else if (text_is(key, "frameTable"))
            gecko_parse_table(json, &thread.frames, NULL);
        else if (text_is(key, "markers") && builder_keeps(builder, KEEP_MARKERS) &&
                 json_peek(json) == '{')
            gecko_parse_table(json, &thread.markers, &thread.payloads);
        else if (text_is(key, "stringTable"))
            parse_strings(json, &thread, strings);
        else
            json_skip(json);
    }
    return thread;
}

double gecko_cell(const struct gecko_table *table, size_t row, enum gecko_column column) {
    uint32_t position = table->positions[column];
    uint64_t start = row ? table->row_ends.items[row - 1] : 0;
    if (!position || start + position > table->row_ends.items[row])
        return NAN;
    return table->cells.items[start + position - 1];
}

void gecko_table_free(struct gecko_table *table) {
    vector_free(&table->cells);
    vector_free(&table->row_ends);
}

void gecko_thread_free(struct gecko_thread *thread) {
    gecko_table_free(&thread->samples);
    gecko_table_free(&thread->stacks);
    gecko_table_free(&thread->frames);
    gecko_table_free(&thread->markers);
    marker_payloads_free(&thread->payloads);
    vector_free(&thread->strings);
}
