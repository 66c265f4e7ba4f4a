// A thread's `markers`, and a process's `counters`.
#include "read/gecko/document.h"

#include "base/time_units.h"

#include <math.h>

static void parse_group(struct json *json, struct gecko_counter *counter) {
    struct text key;
    for (bool any = json_enter_optional_object(json); any && json_next_key(json, &key);) {
        if (text_is(key, "samples") && !counter->samples.row_ends.len)
            gecko_parse_table(json, &counter->samples, NULL);
        else
            json_skip(json);
    }
}

// Old versions have a group, or a list of which Firefox only ever filled the first.
static void parse_groups(struct json *json, struct gecko_counter *counter) {
    if (json_peek(json) != '[') {
        parse_group(json, counter);
        return;
    }
    for (json_enter_array(json); json_next_item(json);)
        parse_group(json, counter);
}

void gecko_parse_counters(struct json *json, struct builder *builder,
                          struct gecko_process *process) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        struct gecko_counter counter = {0};
        struct text key;
        for (json_enter_object(json); json_next_key(json, &key);) {
            if (text_is(key, "name"))
                counter.name = builder_marker_text(builder, json_scalar_text(json));
            else if (text_is(key, "category"))
                counter.category = builder_marker_text(builder, json_scalar_text(json));
            else if (text_is(key, "samples"))
                gecko_parse_table(json, &counter.samples, NULL);
            else if (text_is(key, "sample_groups"))
                parse_groups(json, &counter);
            else
                json_skip(json);
        }
        VECTOR_PUSH(&process->counters, counter);
    }
}

void gecko_add_counters(struct builder *builder, const struct gecko_process *process,
                        double shift) {
    string_id pid = process->threads.len ? process->threads.items[0].identity.pid : 0;
    VECTOR_EACH (parsed, &process->counters) {
        struct mozilla_counter counter =
            mozilla_counter(builder, profile_text(builder->profile, parsed->name),
                            profile_text(builder->profile, parsed->category), pid);
        for (size_t row = 0; row < parsed->samples.row_ends.len; row++) {
            double time = gecko_cell(&parsed->samples, row, COLUMN_TIME);
            mozilla_counter_add(builder, &counter,
                                round(time * NANOSECONDS_PER_MILLISECOND) + shift,
                                gecko_cell(&parsed->samples, row, COLUMN_CHANGE));
        }
    }
}

static struct marker_row row_at(const void *thread, size_t row) {
    const struct gecko_table *table = &((const struct gecko_thread *)thread)->markers;
    return (struct marker_row){
        gecko_cell(table, row, COLUMN_NAME), gecko_cell(table, row, COLUMN_TIME),
        gecko_cell(table, row, COLUMN_START), gecko_cell(table, row, COLUMN_END),
        gecko_cell(table, row, COLUMN_PHASE)};
}

static struct text string_at(const void *thread, size_t index) {
    return ((const struct gecko_thread *)thread)->strings.items[index];
}

struct marker_rows gecko_marker_rows(const struct builder *builder,
                                     const struct gecko_thread *thread) {
    size_t samples = thread->samples.row_ends.len;
    return (struct marker_rows){
        .table = thread,
        .row = row_at,
        .string = string_at,
        .row_count = thread->markers.row_ends.len,
        .string_count = thread->strings.len,
        .payloads = &thread->payloads,
        .pid = profile_text(builder->profile, thread->identity.pid),
        .first_sample = samples ? gecko_cell(&thread->samples, 0, COLUMN_TIME) : (double)NAN,
        .last_sample =
            samples ? gecko_cell(&thread->samples, samples - 1, COLUMN_TIME) : (double)NAN};
}
