// The records of `convert --to jsonl`, also after a query that reordered their keys, left some out
// or made them null.
#include "model/jsonl_record.h"
#include "names/anonymous.h"
#include "read/clock.h"
#include "read/json_values.h"
#include "read/reader.h"

struct record {
    struct sample sample;
    struct thread thread;
    string_id source, weight_name;
    enum unit unit;
    enum count_kind count_kind;
    bool has_stack, is_untimed;
    uint64_t offset;
};

struct reading {
    struct json json;
    struct builder *builder;
    VECTOR(struct tag_text) tags;
    struct record first;
    enum extension_amount offered[AMOUNT_KINDS]; // by offer
    struct id_map has_cpu;                       // by source: 1 if it has none, else 2
    size_t sources_without_cpu;
    uint64_t count;
    bool lacks_one_clock, has_mixed_weights, offers_cpu;
};

// null is the first word.
static size_t read_word(struct json *json, const char *const *words, size_t count) {
    return json_take_null(json) ? 0 : json_word(json, words, count);
}

static bool read_flag(struct json *json) {
    return !json_take_null(json) && json_bool(json);
}

static double read_or_zero(struct json *json) {
    double amount = json_amount(json);
    return isnan(amount) ? 0 : amount;
}

static bool take_u32(struct text *rest, uint32_t *value) {
    size_t len = 0;
    while (len < rest->len && char_is_digit(rest->data[len]))
        len++;
    uint64_t wide;
    if (!text_to_u64(text_head(*rest, len), &wide) || wide > UINT32_MAX)
        return false;
    *value = (uint32_t)wide;
    *rest = text_after(*rest, len);
    return true;
}

static bool parse_variant(struct text variant, struct text name, struct function *function) {
    if (!take_u32(&variant, &function->line) ||
        (text_strip_prefix(&variant, ":") && !take_u32(&variant, &function->column)))
        return false;
    function->has_start = !variant.len;
    function->by_position = variant.len || name_is_anonymous(name);
    if (!variant.len)
        return true;
    return variant.data[0] == JSONL_POSITION_MARK &&
           (variant.len == 1 || text_to_hex(text_after(variant, 1), &function->code_start));
}

static library_id library_named(struct builder *builder, string_id name, uint16_t flags) {
    if (!name)
        return 0;
    // Frames of one library may differ in kind, and must not make two libraries of it.
    library_id known = id_map_get(&builder->profile->library_of_name, name);
    enum library_kind kind = flags & FRAME_KERNEL ? LIBRARY_KERNEL : LIBRARY_NATIVE;
    return known ? known
                 : profile_add_library(
                       builder->profile,
                       (struct library){.kind = kind, .name = name, .symbols = SYMBOLS_IN_PROFILE});
}

static frame_id read_frame(struct reading *reading) {
    struct json *json = &reading->json;
    struct builder *builder = reading->builder;
    struct function function = {0};
    struct frame frame = {0};
    string_id library = 0, variant = 0;
    bool has_name = false;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "name")) {
            function.name = json_name(json, builder);
            has_name = true;
        } else if (text_is(key, "library")) {
            library = json_name(json, builder);
        } else if (text_is(key, "file")) {
            frame.site.file = function.file = json_name(json, builder);
        } else if (text_is(key, "variant")) {
            variant = json_name(json, builder);
        } else if (text_is(key, "start")) {
            function.line = json_position(json, 1);
        } else if (text_is(key, "line")) {
            frame.site.line = json_position(json, 1);
        } else if (text_is(key, "inlined")) {
            frame.flags |= read_flag(json) ? FRAME_INLINED : 0;
        } else if (text_is(key, "kind")) {
            frame.flags |=
                jsonl_code_flags[read_word(json, jsonl_code_kinds, COUNT_OF(jsonl_code_kinds))];
        } else if (text_is(key, "category")) {
            frame.category = json_name(json, builder);
        } else {
            json_skip(json);
        }
    }
    if (!has_name)
        json_fail(json, "a frame has no 'name'");
    struct text spelled = profile_text(builder->profile, variant);
    if (variant &&
        !parse_variant(spelled, profile_text(builder->profile, function.name), &function))
        json_fail(json, "the variant '%.40s' is not as profq writes it", spelled.data);
    frame.library = function.library = library_named(builder, library, frame.flags);
    frame.site.function = profile_add_function(builder->profile, function);
    return builder_frame(builder, frame);
}

static stack_id read_stack(struct reading *reading) {
    stack_id stack = 0;
    for (bool entered = json_enter_optional_array(&reading->json);
         entered && json_next_item(&reading->json);)
        stack = builder_stack(reading->builder, stack, read_frame(reading));
    return stack;
}

static tag_set_id read_tags(struct reading *reading) {
    struct json *json = &reading->json;
    struct builder *builder = reading->builder;
    reading->tags.len = 0;
    for (bool entered = json_enter_optional_array(json); entered && json_next_item(json);) {
        struct tag tag = {0};
        struct text key;
        for (json_enter_object(json); json_next_key(json, &key);) {
            if (text_is(key, "key"))
                tag.key = json_name(json, builder);
            else if (text_is(key, "value"))
                tag.value = json_name(json, builder);
            else
                json_skip(json);
        }
        if (tag.key || tag.value)
            VECTOR_PUSH(&reading->tags,
                        (struct tag_text){profile_text(builder->profile, tag.key),
                                          profile_text(builder->profile, tag.value)});
    }
    return builder_tags(builder, reading->tags.items, reading->tags.len);
}

static string_id *name_of_key(struct record *record, struct text key) {
    return text_is(key, "source")        ? &record->source
           : text_is(key, "process")     ? &record->thread.process
           : text_is(key, "pid")         ? &record->thread.pid
           : text_is(key, "thread")      ? &record->thread.name
           : text_is(key, "tid")         ? &record->thread.tid
           : text_is(key, "weight_name") ? &record->weight_name
                                         : NULL;
}

static void read_member(struct reading *reading, struct text key, struct record *record) {
    struct json *json = &reading->json;
    struct sample *sample = &record->sample;
    string_id *name = name_of_key(record, key);
    if (name) {
        *name = json_id(json, reading->builder);
    } else if (text_is(key, "timed")) {
        record->is_untimed = !read_flag(json);
    } else if (text_is(key, "time")) {
        sample->time = json_amount(json);
    } else if (text_is(key, "duration")) {
        sample->duration = fmax(read_or_zero(json), 0);
    } else if (text_is(key, "state")) {
        sample->state = (enum cpu_state)read_word(json, jsonl_states, COUNT_OF(jsonl_states));
    } else if (text_is(key, "tags")) {
        sample->tags = read_tags(reading);
    } else if (text_is(key, "unit")) {
        record->unit = json_take_null(json) ? UNIT_SAMPLES : json_unit(json);
    } else if (text_is(key, "weight")) {
        sample->weight = json_amount(json);
    } else if (text_is(key, "count_kind")) {
        record->count_kind = (enum count_kind)read_word(json, extension_count_kinds,
                                                        COUNT_OF(extension_count_kinds));
    } else if (text_is(key, "count")) {
        sample->count = json_amount(json);
    } else if (text_is(key, "cpu")) {
        sample->cpu = read_or_zero(json);
    } else if (text_is(key, "stack")) {
        sample->stack = read_stack(reading);
        record->has_stack = true;
    } else {
        json_skip(json);
    }
}

static bool read_record(struct reading *reading, struct record *record) {
    struct json *json = &reading->json;
    *record = (struct record){.sample = {.weight = NAN, .count = NAN, .time = NAN},
                              .offset = input_offset(json->in)};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);)
        read_member(reading, key, record);
    struct sample *sample = &record->sample;
    if (!json_ok(json))
        return false;
    if (isnan(sample->weight) || !record->has_stack)
        return input_fail_at(json->in, record->offset, "record %" PRIu64 " has no '%s'",
                             reading->count + 1, record->has_stack ? "weight" : "stack");
    if (!record->weight_name)
        record->weight_name = builder_string(reading->builder, text_of(unit_name(record->unit)));
    if (isnan(sample->count)) {
        sample->count = extension_usual_count(record->unit, sample->weight);
        record->count_kind = record->unit == UNIT_SAMPLES ? COUNT_ASSUMED : COUNT_ENTRIES;
    }
    sample->has_time = !record->is_untimed && !isnan(sample->time);
    return true;
}

// The records' own weight, and what stands beside it.
static bool offer_weights(struct reading *reading) {
    struct builder *builder = reading->builder;
    const struct record *first = &reading->first;
    const char *own = profile_string(builder->profile, first->weight_name);
    const struct weight_offer all[AMOUNT_KINDS] = {
        {own, first->unit}, {"samples", UNIT_SAMPLES}, {"cpu", UNIT_NANOSECONDS}};
    const bool is_there[AMOUNT_KINDS] = {
        true, first->count_kind == COUNT_SAMPLES && first->unit != UNIT_BYTES, reading->offers_cpu};
    struct weight_offer offers[AMOUNT_KINDS];
    size_t count = 0;
    for (enum extension_amount amount = 0; amount < AMOUNT_KINDS; amount++) {
        if (!is_there[amount] || (amount && strcmp(all[amount].name, own) == 0))
            continue;
        reading->offered[count] = amount;
        offers[count++] = all[amount];
    }
    return builder_offer_weights(builder, offers, count, 0);
}

static struct sample sample_of_row(struct row row, weight_id column, double count) {
    return (struct sample){.column = column,
                           .thread = row.thread,
                           .stack = row.stack,
                           .tags = row_tags(&row),
                           .state = row_state(&row),
                           .count = count};
}

// The samples of the default weight, as ones that weigh nothing.
static void copy_counts(struct reading *reading, const struct sample_table *table, weight_id to) {
    struct builder *builder = reading->builder;
    const struct weight_column *from = &table->columns.items[0];
    if (reading->lacks_one_clock || !builder_keeps(builder, KEEP_TIMES)) {
        for (size_t i = 0; i < from->weights.len; i++) {
            struct sample sum =
                sample_of_row(table->keys.rows.items[i], to, weight_column_counts(from)[i]);
            builder_add(builder, &sum);
        }
        return;
    }
    struct time_log_reader log = {.log = &from->log};
    for (const struct time_entry *entry; (entry = time_log_next(&log));) {
        struct sample sample = sample_of_row(table->keys.rows.items[entry->row], to, entry->count);
        sample.has_time = true;
        sample.time = entry->time;
        sample.duration = entry->duration;
        builder_add(builder, &sample);
    }
}

// Only the first file's weights are listed. It offers them anew at its first record with CPU time.
static bool offer_cpu_late(struct reading *reading) {
    struct builder *builder = reading->builder;
    size_t kept_before = builder->kept.len;
    builder_withdraw_offers(builder);
    reading->offers_cpu = true;
    if (!offer_weights(reading))
        return false;
    if (builder->kept.len > kept_before) {
        weight_id column = VECTOR_LAST(&builder->kept).column;
        builder_set_count_kind(builder, column, builder_weight(builder, 0)->count_kind);
        copy_counts(reading, &builder->profile->samples, column);
        copy_counts(reading, &builder->profile->stackless, column);
    }
    return true;
}

static enum extension_amount chosen_amount(const struct reading *reading) {
    return reading->offered[reading->builder->kept.items[0].offer];
}

// Records add up by the rules for files.
static bool match_first(struct reading *reading, const struct record *record) {
    const struct record *first = &reading->first;
    struct builder *builder = reading->builder;
    if (record->unit != first->unit)
        return input_fail_at(reading->json.in, record->offset,
                             "record %" PRIu64 " is in %s, but the first is in %s; select the "
                             "records of one unit",
                             reading->count, unit_name(record->unit), unit_name(first->unit));
    if (record->weight_name == first->weight_name || reading->has_mixed_weights)
        return true;
    const char *name = profile_string(builder->profile, record->weight_name);
    const char *first_name = profile_string(builder->profile, first->weight_name);
    if (builder_wants_weight(builder, first_name))
        return input_fail_at(reading->json.in, record->offset,
                             "record %" PRIu64 " has the weight '%.200s', not '%.200s'; select the "
                             "records of one weight",
                             reading->count, name, first_name);
    reading->has_mixed_weights = true;
    if (record->unit != UNIT_SAMPLES)
        builder_warn(builder, "mixed-weights", "its weight '%s' was added to '%s'", name,
                     first_name);
    return true;
}

// No record says that its source did not measure CPU time.
static void count_sources_without_cpu(struct reading *reading, const struct record *record) {
    uint32_t *has_cpu = id_map_at(&reading->has_cpu, record->source);
    reading->sources_without_cpu -= *has_cpu == 1;
    *has_cpu = record->sample.cpu != 0 ? 2 : MAX(*has_cpu, 1);
    reading->sources_without_cpu += *has_cpu == 1;
}

static void add_sample(struct reading *reading, const struct record *record) {
    struct builder *builder = reading->builder;
    struct sample sample = record->sample;
    const struct thread *thread = &record->thread;
    if (thread->name || thread->process || thread->tid || thread->pid)
        sample.thread = builder_thread(builder, *thread);
    sample.has_time = !reading->lacks_one_clock;
    VECTOR_EACH (kept, &builder->kept) {
        builder_set_count_kind(builder, kept->column, record->count_kind);
        builder_weight(builder, kept->column)->has_cpu |= sample.cpu != 0;
    }
    const double amounts[AMOUNT_KINDS] = {sample.weight, sample.count, sample.cpu};
    double weights[AMOUNT_KINDS];
    for (size_t offer = 0; offer < AMOUNT_KINDS; offer++)
        weights[offer] = amounts[reading->offered[offer]];
    if (sample.weight != 0 || sample.count != 0 || sample.cpu != 0)
        builder_add_weighed(builder, sample, weights);
}

static bool add_record(struct reading *reading, const struct record *record) {
    bool has_cpu = record->sample.cpu != 0;
    if (!reading->count++) {
        reading->first = *record;
        reading->offers_cpu = has_cpu || builder_wants_weight(reading->builder, "cpu");
        if (!offer_weights(reading))
            return false;
    }
    if (has_cpu && !reading->offers_cpu && reading->builder->profile->sources.len == 1 &&
        !offer_cpu_late(reading))
        return false;
    if (!match_first(reading, record))
        return false;
    reading->lacks_one_clock |= !record->sample.has_time || record->source != reading->first.source;
    if (chosen_amount(reading) == AMOUNT_CPU)
        count_sources_without_cpu(reading, record);
    add_sample(reading, record);
    return true;
}

// Times of several sources would lie over each other, and make one run of many busy cores.
static void take_back_times(struct builder *builder, const struct time_log *before, size_t count) {
    VECTOR_EACH (kept, &builder->kept) {
        struct time_log *log = &builder->profile->samples.columns.items[kept->column].log;
        struct time_log earlier =
            kept->column < count ? before[kept->column] : (struct time_log){0};
        log->bytes.len = earlier.bytes.len;
        log->last = earlier.last;
        struct weight_part *part = builder_part(builder, kept->column);
        part->has_times = false;
        part->start = part->end = 0;
    }
}

static bool read_jsonl(struct input *in, struct builder *builder) {
    struct reading reading = {.json = {.in = in}, .builder = builder};
    SCOPED(vector_free) VECTOR(struct time_log) logs_before = {0};
    VECTOR_EACH (column, &builder->profile->samples.columns) {
        VECTOR_PUSH(&logs_before, column->log);
    }
    bool read;
    do {
        struct record record;
        read = read_record(&reading, &record) && add_record(&reading, &record);
    } while (read && json_peek(&reading.json) == '{');
    read = read && json_finish(&reading.json);
    if (reading.lacks_one_clock)
        take_back_times(builder, logs_before.items, logs_before.len);
    else
        builder_set_clock(builder, (struct file_clock){.is_set = true});
    if (read && reading.sources_without_cpu && builder_has_weight(builder))
        builder_warn_of(builder, 0, "empty-weight",
                        "%zu of its sources have no CPU time, and so add nothing",
                        reading.sources_without_cpu);
    id_map_free(&reading.has_cpu);
    json_free(&reading.json);
    vector_free(&reading.tags);
    return read;
}

static const char *const keys[] = {"weight_name", "stack.*.name", NULL};

const struct reader jsonl_reader = {
    .name = "jsonl",
    .description = "the JSON Lines that profq convert writes",
    .json_keys = keys,
    .read = read_jsonl,
};
