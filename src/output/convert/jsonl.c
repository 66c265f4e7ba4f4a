// One JSON object on each line, for SQL engines. They guess types from the first records, so every
// record has every key, a number keeps its type, and nothing is null or an empty list.
#include "base/utf8.h"
#include "model/jsonl_record.h"
#include "model/numbers.h"
#include "names/anonymous.h"
#include "output/convert/moments.h"
#include "output/convert/writers.h"
#include "output/json_writer.h"

enum {
    DETAILS = WITH_THREADS | WITH_LINES | WITH_INLINE_MARKS | WITH_CODE_KINDS | WITH_CATEGORIES |
              WITH_WEIGHTLESS | WITH_LIBRARIES | WITH_COLUMNS | WITH_CODE_STARTS | WITH_TAGS |
              WITH_STATES,
};

struct jsonl_writer {
    struct json_writer json;
    struct flat flat;
    struct buffer spelled;      // every place, since each is written many times
    VECTOR(struct text) frames; // by place, in `spelled`
    u32_vector path;
    size_t written;
};

struct record {
    struct flat_row row;
    bool is_timed;
    double time, duration;
};

// It must not depend on which namesakes the file happens to have, or files would not add up.
static void spell_variant(struct buffer *out, const struct function *function, struct text name) {
    if (!function->has_start && !function->by_position)
        return;
    buffer_printf(out, "%" PRIu32, function->line);
    if (function->column)
        buffer_printf(out, ":%" PRIu32, function->column);
    if (function->code_start || (!function->has_start && !name_is_anonymous(name)))
        buffer_add_char(out, JSONL_POSITION_MARK);
    if (function->code_start)
        buffer_printf(out, "0x%" PRIx64, function->code_start);
}

static void put_frame(struct json_writer *json, const struct profile *profile,
                      const struct place *place) {
    const struct function *function = &profile->functions.items[place->function];
    struct text name = profile_text(profile, function->name);
    LOCAL_BUFFER(variant);
    spell_variant(&variant, function, name);
    size_t kind = COUNT_OF(jsonl_code_flags) - 1;
    while (kind && !(place->flags & jsonl_code_flags[kind]))
        kind--;
    json_put_object(json, NULL);
    json_put_text(json, "name", name);
    json_put_string(json, "library", profile_library_name(profile, function->library));
    json_put_string(json, "file", profile_string(profile, function->file));
    json_put_text(json, "variant", buffer_text(&variant));
    json_put_integer(json, "start", function->line);
    json_put_integer(json, "line", place->line);
    json_put_bool(json, "inlined", place->flags & FRAME_INLINED);
    json_put_string(json, "kind", jsonl_code_kinds[kind]);
    json_put_string(json, "category", profile_string(profile, place->category));
    json_end_object(json);
}

static void spell_frames(struct jsonl_writer *writer) {
    SCOPED(sink_drop) struct sink *sink = sink_to_buffer(&writer->spelled);
    VECTOR_EACH (place, &writer->flat.places) {
        put_frame(&(struct json_writer){.out = sink}, writer->flat.profile, place);
    }
    sink_commit(sink, &(struct error){0});
    struct text rest = buffer_text(&writer->spelled);
    for (struct text line; rest.len && text_split(&rest, '\n', &line);)
        VECTOR_PUSH(&writer->frames, line);
}

static void put_double(struct json_writer *json, const char *key, double value) {
    json_put_number(json, key, value);
    if (!strpbrk(number_exact(value).text, ".e"))
        sink_string(json->out, ".0");
}

static void put_tags(struct json_writer *json, const struct profile *profile, tag_set_id id) {
    struct tag_set set = tag_table_get(&profile->tag_sets, id);
    json_put_array(json, "tags");
    for (size_t i = 0; i < MAX(set.count, 1); i++) {
        struct tag tag = set.count ? set.tags[i] : (struct tag){0};
        json_put_object(json, NULL);
        json_put_text(json, "key", profile_text(profile, tag.key));
        json_put_text(json, "value", profile_text(profile, tag.value));
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_stack(struct jsonl_writer *writer, stack_id stack) {
    flat_path(&writer->flat, stack, &writer->path);
    json_put_array(&writer->json, "stack");
    for (size_t i = 0; i < MAX(writer->path.len, 1); i++) {
        if (i)
            sink_char(writer->json.out, ',');
        sink_write(writer->json.out, writer->frames.items[stack ? writer->path.items[i] : 0]);
    }
    json_end_array(&writer->json);
}

static void put_record(struct jsonl_writer *writer, struct record record) {
    const struct profile *profile = writer->flat.profile;
    const struct weight *weight = writer->flat.weight;
    const struct thread *thread = &profile->threads.items[record.row.thread];
    struct row traits = {.traits = record.row.traits};
    struct json_writer *json = &writer->json;
    *json = (struct json_writer){.out = json->out};
    json_put_object(json, NULL);
    json_put_text(json, "source", profile_text(profile, profile->sources.items[0].path));
    json_put_text(json, "process", profile_text(profile, thread->process));
    json_put_text(json, "pid", profile_text(profile, thread->pid));
    json_put_text(json, "thread", profile_text(profile, thread->name));
    json_put_text(json, "tid", profile_text(profile, thread->tid));
    json_put_bool(json, "timed", record.is_timed);
    json_put_number(json, "time", record.time);
    json_put_number(json, "duration", round(record.duration));
    json_put_string(json, "state", jsonl_states[row_state(&traits)]);
    put_tags(json, profile, row_tags(&traits));
    json_put_text(json, "weight_name", profile_text(profile, weight->name));
    json_put_string(json, "unit", unit_name(weight->unit));
    put_double(json, "weight", record.row.weight);
    json_put_string(json, "count_kind", extension_count_kinds[weight->count_kind]);
    put_double(json, "count", record.row.count);
    put_double(json, "cpu", record.row.cpu);
    put_stack(writer, record.row.stack);
    json_end_object(json);
    writer->written++;
}

static void put_rows(struct jsonl_writer *writer) {
    VECTOR_EACH (row, &writer->flat.rows) {
        if (row->weight != 0 || row->count != 0 || row->cpu != 0)
            put_record(writer, (struct record){.row = *row});
    }
}

static void put_samples(struct jsonl_writer *writer, const struct timed_weights *weights) {
    SCOPED(moments_free) struct moments moments = moments_gather(weights, &writer->flat);
    for (thread_id thread = 0; thread < writer->flat.profile->threads.len; thread++) {
        moments_begin_thread(&moments, thread);
        for (struct moment moment; moments_next(&moments, &moment);) {
            const double *amounts = moment.amounts[0];
            struct flat_row row = {thread,
                                   moment.stack,
                                   moment.traits,
                                   amounts[AMOUNT_WEIGHT],
                                   amounts[AMOUNT_COUNT],
                                   amounts[AMOUNT_CPU]};
            put_record(writer, (struct record){row, true, moment.time, moment.duration});
        }
    }
}

static bool is_utf8(struct text text) {
    while (text.len)
        if (utf8_take(&text) == UTF8_INVALID)
            return false;
    return true;
}

static void warn_of_names(const struct conversion *conversion, const struct flat *flat) {
    VECTOR_EACH (function, &flat->functions) {
        const char *name = profile_function_name(flat->profile, *function);
        if (is_utf8(text_of(name)))
            continue;
        warnings_add(conversion->warnings, "names-changed",
                     "bytes that are not UTF-8, as in '%.200s', became U+FFFD; names that differ "
                     "only in them will be read as one",
                     name);
        return;
    }
}

size_t write_jsonl(const struct conversion *conversion, bool must_write) {
    struct timed_weights weights = timed_weight_alone(conversion->subset);
    struct jsonl_writer writer = {
        .json = {.out = conversion->out},
        .flat = conversion_flatten(conversion, DETAILS | (weights.has_times ? BY_SAMPLE : 0U))};
    warn_of_names(conversion, &writer.flat);
    spell_frames(&writer);
    if (weights.has_times)
        put_samples(&writer, &weights);
    else
        put_rows(&writer);
    if (must_write && !writer.written)
        put_record(&writer, (struct record){0});
    flat_free(&writer.flat);
    buffer_free(&writer.spelled);
    vector_free(&writer.frames);
    vector_free(&writer.path);
    return writer.written;
}
