// speedscope's own format: a sampled profile for each thread, with one entry for each stack.
#include "base/buffer.h"
#include "output/convert/flat.h"
#include "output/convert/writers.h"
#include "output/json_writer.h"

static void write_frames(struct json_writer *json, const struct flat *flat) {
    json_put_array(json, "frames");
    for (uint32_t id = 1; id < flat->places.len; id++) {
        const struct function *function = flat_function(flat, id);
        struct text origin = flat_origin(flat, function);
        json_put_object(json, NULL);
        json_put_text(json, "name", profile_text(flat->profile, function->name));
        if (origin.len)
            json_put_text(json, "file", origin);
        if (flat->places.items[id].line)
            json_put_integer(json, "line", flat->places.items[id].line);
        if (function->by_position && function->line) // a column marks the line as its start
            json_put_integer(json, "col", MAX(function->column, 1));
        json_end_object(json);
    }
    json_end_array(json);
}

// As py-spy spells it: Process 1 Thread 2 "name".
static void write_thread_name(struct json_writer *json, const struct profile *profile,
                              thread_id id) {
    const struct thread *thread = &profile->threads.items[id];
    const char *name = profile_string(profile, thread->name ? thread->name : thread->process);
    LOCAL_BUFFER(spelled);
    if (thread->pid)
        buffer_printf(&spelled, "Process %s ", profile_string(profile, thread->pid));
    if (thread->tid)
        buffer_printf(&spelled, "Thread %s ", profile_string(profile, thread->tid));
    if (*name)
        buffer_printf(&spelled, spelled.len ? "\"%s\"" : "%s", name);
    json_put_text(json, "name", text_trim(buffer_text(&spelled)));
}

static void write_thread(struct json_writer *json, const struct flat *flat, size_t first,
                         size_t end) {
    const struct flat_row *rows = flat->rows.items;
    enum unit unit = flat->weight->unit;
    json_put_object(json, NULL);
    json_put_string(json, "type", "sampled");
    write_thread_name(json, flat->profile, first < end ? rows[first].thread : 0);
    json_put_string(json, "unit",
                    unit == UNIT_NANOSECONDS || unit == UNIT_BYTES ? unit_name(unit) : "none");
    SCOPED(vector_free) u32_vector path = {0};
    json_put_array(json, "samples");
    for (size_t i = first; i < end; i++) {
        flat_path(flat, rows[i].stack, &path);
        json_put_array(json, NULL);
        VECTOR_EACH (place, &path) {
            json_put_integer(json, NULL, *place - 1);
        }
        json_end_array(json);
    }
    json_end_array(json);
    double total = 0;
    json_put_array(json, "weights");
    for (size_t i = first; i < end; i++) {
        json_put_number(json, NULL, rows[i].weight);
        total += rows[i].weight;
    }
    json_end_array(json);
    json_put_integer(json, "startValue", 0);
    json_put_number(json, "endValue", total);
    json_end_object(json);
}

static void warn_of_losses(const struct conversion *conversion, const struct flat *flat) {
    size_t negative = 0;
    VECTOR_EACH (row, &flat->rows) {
        negative += row->weight < 0;
    }
    if (negative)
        warnings_add(conversion->warnings, "negative-weights",
                     "%zu of the stacks weigh less than nothing, so speedscope will refuse the "
                     "file, though profq reads it; --to pprof or firefox allows that",
                     negative);
    if (flat->weight->unit == UNIT_COUNT)
        conversion_warn_of_unit(conversion, "speedscope");
}

void write_speedscope(const struct conversion *conversion) {
    unsigned possible = WITH_THREADS | WITH_LINES | START_AS_LINE | WITH_COLUMNS;
    SCOPED(flat_free)
    struct flat flat = conversion_flatten(conversion, possible);
    struct json_writer json = {.out = conversion->out};
    json_put_object(&json, NULL);
    json_put_string(&json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_put_string(&json, "exporter", "profq");
    if (*conversion_product(conversion))
        json_put_string(&json, "name", conversion_product(conversion));
    json_put_object(&json, "shared");
    write_frames(&json, &flat);
    json_end_object(&json);
    json_put_array(&json, "profiles");
    size_t first = 0;
    do { // without samples there is still one profile, to hold the unit
        size_t end = flat_thread_end(&flat, first);
        write_thread(&json, &flat, first, end);
        first = end;
    } while (first < flat.rows.len);
    json_end_array(&json);
    json_end_object(&json);
    warn_of_losses(conversion, &flat);
}
