#include "read/firefox/markers.h"

#include "base/time_units.h"
#include "read/firefox/samples.h"

// Skips the value if `column` is NULL.
static void parse_numbers(struct firefox_parser *parser, struct number_column *column) {
    if (!column) {
        json_skip(parser->json);
        return;
    }
    column_free(column);
    FOLLOW_SLAB(scope, parser);
    if (scope.numbers)
        slab_to_column(scope.numbers, column);
    else if (!json_take_null(parser->json))
        column_read_json(column, parser->json);
}

static void parse_payloads(struct firefox_parser *parser, struct marker_payloads *payloads) {
    FOLLOW_SLAB(scope, parser);
    size_t row = 0;
    for (bool any = !scope.numbers && json_enter_optional_array(parser->json);
         any && json_next_item(parser->json);)
        marker_payloads_parse(payloads, parser->json, row++);
}

void firefox_parse_markers(struct firefox_parser *parser, struct firefox_markers *markers) {
    FOLLOW_SLAB(scope, parser);
    struct text key;
    for (bool any = json_enter_optional_object(parser->json);
         any && json_next_key(parser->json, &key);) {
        if (text_is(key, "data"))
            parse_payloads(parser, &markers->payloads);
        else
            parse_numbers(parser, text_is(key, "name")        ? &markers->name
                                  : text_is(key, "time")      ? &markers->time
                                  : text_is(key, "startTime") ? &markers->start
                                  : text_is(key, "endTime")   ? &markers->end
                                  : text_is(key, "phase")     ? &markers->phase
                                                              : NULL);
    }
}

void firefox_markers_free(struct firefox_markers *markers) {
    struct number_column *columns[] = {&markers->name, &markers->time, &markers->start,
                                       &markers->end, &markers->phase};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        column_free(columns[i]);
    marker_payloads_free(&markers->payloads);
}

struct marker_table {
    const struct firefox_markers *markers;
    const struct firefox_strings *strings;
};

static struct marker_row row_at(const void *table, size_t row) {
    const struct firefox_markers *markers = ((const struct marker_table *)table)->markers;
    return (struct marker_row){column_get(&markers->name, row), column_get(&markers->time, row),
                               column_get(&markers->start, row), column_get(&markers->end, row),
                               column_get(&markers->phase, row)};
}

static struct text string_at(const void *table, size_t index) {
    const struct firefox_strings *strings = ((const struct marker_table *)table)->strings;
    return text_after(text_head(buffer_text(&strings->bytes), strings->ends.items[index]),
                      index ? strings->ends.items[index - 1] : 0);
}

static double sum_of(const struct number_column *column) {
    double sum = 0, cells[COLUMN_SPAN];
    for (size_t first = 0; first < column->len; first += COLUMN_SPAN) {
        size_t count = MIN(column->len - first, COLUMN_SPAN);
        column_get_span(column, first, count, cells);
        for (size_t i = 0; i < count; i++)
            sum += isnan(cells[i]) ? 0 : cells[i];
    }
    return sum;
}

void firefox_add_markers(const struct stack_context *context, const struct firefox_holder *thread,
                         struct mozilla_markers *file) {
    if (!thread->markers.name.len || context->meta->times_are_bytes)
        return;
    const struct number_column *times = &thread->tables[TABLE_SAMPLES].columns[COL_TIME];
    const struct number_column *deltas = &thread->tables[TABLE_SAMPLES].columns[COL_TIME_DELTAS];
    struct marker_table table = {
        &thread->markers, thread->strings.present ? &thread->strings : &context->shared->strings};
    struct marker_rows rows = {.table = &table,
                               .row = row_at,
                               .string = string_at,
                               .row_count = thread->markers.name.len,
                               .string_count = table.strings->ends.len,
                               .payloads = &thread->markers.payloads,
                               .thread = firefox_thread_of(context->builder, thread),
                               .pid = buffer_text(&thread->pid),
                               .first_sample = column_get(times->len ? times : deltas, 0),
                               .last_sample = times->len    ? column_get(times, times->len - 1)
                                              : deltas->len ? sum_of(deltas)
                                                            : (double)NAN,
                               .interval = context->meta->interval};
    mozilla_add_markers(context->builder, &rows, file);
}

static void parse_counter_samples(struct firefox_parser *parser, struct firefox_counter *counter) {
    FOLLOW_SLAB(scope, parser);
    struct text key;
    for (bool any = json_enter_optional_object(parser->json);
         any && json_next_key(parser->json, &key);)
        parse_numbers(parser, text_is(key, "time")         ? &counter->time
                              : text_is(key, "timeDeltas") ? &counter->time_deltas
                              : text_is(key, "count")      ? &counter->count
                                                           : NULL);
}

static void parse_group(struct firefox_parser *parser, struct firefox_counter *counter) {
    struct text key;
    for (bool any = json_enter_optional_object(parser->json);
         any && json_next_key(parser->json, &key);) {
        if (text_is(key, "samples") && !counter->count.len)
            parse_counter_samples(parser, counter);
        else
            json_skip(parser->json);
    }
}

// Old versions have a group, or a list of which Firefox only ever filled the first.
static void parse_groups(struct firefox_parser *parser, struct firefox_counter *counter) {
    if (json_peek(parser->json) != '[') {
        parse_group(parser, counter);
        return;
    }
    for (json_enter_array(parser->json); json_next_item(parser->json);)
        parse_group(parser, counter);
}

static struct firefox_counter parse_counter(struct firefox_parser *parser) {
    FOLLOW_SLAB(scope, parser);
    struct firefox_counter counter = {0};
    struct text key;
    for (json_enter_object(parser->json); json_next_key(parser->json, &key);) {
        struct buffer *text = text_is(key, "name")       ? &counter.name
                              : text_is(key, "category") ? &counter.category
                              : text_is(key, "pid")      ? &counter.pid
                                                         : NULL;
        if (text)
            buffer_add(text, json_scalar_text(parser->json));
        else if (text_is(key, "samples"))
            parse_counter_samples(parser, &counter);
        else if (text_is(key, "sampleGroups"))
            parse_groups(parser, &counter);
        else
            json_skip(parser->json);
    }
    return counter;
}

void firefox_parse_counters(struct firefox_parser *parser, firefox_counter_vector *counters) {
    FOLLOW_SLAB(scope, parser);
    for (bool any = json_enter_optional_array(parser->json); any && json_next_item(parser->json);)
        VECTOR_PUSH(counters, parse_counter(parser));
}

void firefox_add_counters(struct builder *builder, const firefox_counter_vector *counters) {
    VECTOR_EACH (parsed, counters) {
        struct mozilla_counter counter =
            mozilla_counter(builder, buffer_text(&parsed->name), buffer_text(&parsed->category),
                            builder_marker_text(builder, buffer_text(&parsed->pid)));
        double time = 0;
        for (size_t row = 0; row < parsed->count.len; row++) {
            time = parsed->time.len ? column_get(&parsed->time, row)
                                    : time + column_get(&parsed->time_deltas, row);
            mozilla_counter_add(builder, &counter, round(time * NANOSECONDS_PER_MILLISECOND),
                                column_get(&parsed->count, row));
        }
    }
}

void firefox_counters_free(firefox_counter_vector *counters) {
    VECTOR_EACH (counter, counters) {
        buffer_free(&counter->name);
        buffer_free(&counter->category);
        buffer_free(&counter->pid);
        column_free(&counter->time);
        column_free(&counter->time_deltas);
        column_free(&counter->count);
    }
    vector_free(counters);
}
