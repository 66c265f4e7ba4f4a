#include "read/builder.h"

#include "model/evidence.h"
#include "names/demangle.h"
#include "names/source_path.h"
#include "read/builder_markers.h"
#include "read/clock.h"

#include <math.h>
#include <stdio.h>

enum { TAGS_LISTED_MAX = 500, SAMPLES_AT_ONCE = 256 };

// Far beyond any measurement, and far enough below the largest double that sums stay finite.
static const double MAGNITUDE_MAX = 1e100;

PRINTF_LIKE(4, 0)
static void warn(const struct builder *builder, struct warnings *warnings, const char *code,
                 const char *format, va_list arguments) {
    LOCAL_BUFFER(message);
    buffer_vprintf(&message, format, arguments);
    warnings_add(warnings, code, "%s: %s", builder->path, buffer_string(&message));
}

void builder_warn(struct builder *builder, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    warn(builder, &builder->profile->warnings, code, format, arguments);
    va_end(arguments);
}

void builder_warn_of(struct builder *builder, weight_id column, const char *code,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct weight *weight = builder_weight(builder, column);
    warn(builder, &weight->warnings, code, format, arguments);
    va_end(arguments);
    if (weight->warning_places.len < weight->warnings.list.len) // else it was a repeat
        VECTOR_PUSH(&weight->warning_places, builder->profile->warnings.list.len);
}

string_id builder_native_name(struct builder *builder, struct text symbol) {
    return builder_string(builder, demangle(symbol, &builder->scratch));
}

string_id builder_source_path(struct builder *builder, struct text path) {
    return builder_string(builder, source_path_plain(path, &builder->scratch));
}

string_id builder_number(struct builder *builder, int64_t number) {
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return builder_string(builder, text_of(digits));
}

library_id builder_library(struct builder *builder, struct text path) {
    struct library library = {.name = builder_string(builder, text_base_name(path))};
    library.path = builder_string(builder, path);
    return library.name ? profile_add_library(builder->profile, library) : 0;
}

static void expect_naming(struct builder *builder, const struct frame *frame) {
    struct profile *profile = builder->profile;
    if (!frame->site.function && frame->library &&
        profile->libraries.items[frame->library].kind == LIBRARY_NATIVE &&
        !id_map_get(&builder->prefetched, frame->library)) {
        *id_map_at(&builder->prefetched, frame->library) = true;
        naming_expect_library(builder->naming, profile, frame->library);
    }
}

frame_id builder_frame(struct builder *builder, struct frame frame) {
    expect_naming(builder, &frame);
    return profile_add_frame(builder->profile, frame);
}

void builder_frames(struct builder *builder, const struct frame *frames, size_t count,
                    frame_id *ids) {
    size_t known = builder->profile->frames.len;
    profile_add_frames(builder->profile, frames, count, ids);
    for (; known < builder->profile->frames.len; known++)
        expect_naming(builder, &builder->profile->frames.items[known]);
}

struct call_graph *builder_call_graph(struct builder *builder, enum unwind_machine machine) {
    if (machine != builder->call_graph_machine)
        call_graph_drop(&builder->call_graph);
    builder->call_graph_machine = machine;
    if (!builder->call_graph)
        builder->call_graph = naming_new_call_graph(builder->naming, builder->profile, machine);
    return builder->call_graph;
}

static thread_id find_or_add_thread(struct builder *builder, struct thread thread) {
    struct profile *profile = builder->profile;
    uint64_t hash =
        hash_pair(id_pair(thread.name, thread.process), id_pair(thread.tid, thread.pid));
    struct hash_probe probe = hash_index_probe(&builder->thread_index, hash);
    for (thread_id id; (id = hash_probe_next(&probe));) {
        const struct thread *known = &profile->threads.items[id];
        if (known->name == thread.name && known->process == thread.process &&
            known->tid == thread.tid && known->pid == thread.pid)
            return id;
    }
    hash_probe_insert(&probe, (thread_id)profile->threads.len);
    VECTOR_PUSH(&profile->threads, thread);
    return (thread_id)profile->threads.len - 1;
}

thread_id builder_thread(struct builder *builder, struct thread thread) {
    struct thread named = {.name = thread.name, .process = thread.process};
    struct thread exact = named;
    exact.tid = thread.tid;
    exact.pid = thread.pid;
    thread_id namesakes = find_or_add_thread(builder, builder->several_files ? named : exact);
    // Each run has new ids, so keeping them makes rows grow with the number of files.
    thread_id id =
        builder_keeps(builder, KEEP_THREAD_IDS) ? find_or_add_thread(builder, exact) : namesakes;
    uint32_t *seen =
        id_map_at(&builder->threads_of_file, hash_pair(id, id_pair(thread.tid, thread.pid)));
    struct thread *threads = builder->profile->threads.items;
    threads[id].namesakes = threads[namesakes].namesakes = namesakes;
    threads[id].merged += !*seen;
    threads[namesakes].merged += !*seen && id != namesakes;
    *seen = true;
    return id;
}

static void list_tag(struct builder *builder, struct tag_text tag) {
    u32_vector *listed = &builder->profile->listed_tags;
    if (listed->len == TAGS_LISTED_MAX)
        return;
    uint32_t *known =
        id_map_at(&builder->known_tags, hash_pair(hash_bytes(tag.key.data, tag.key.len),
                                                  hash_bytes(tag.value.data, tag.value.len)));
    if (*known)
        return;
    *known = true;
    buffer_truncate(&builder->scratch, 0);
    buffer_printf(&builder->scratch, "%.*s=%.*s", TEXT_ARG(tag.key), TEXT_ARG(tag.value));
    VECTOR_PUSH(listed, builder_string(builder, buffer_text(&builder->scratch)));
}

tag_set_id builder_tags(struct builder *builder, const struct tag_text *tags, size_t count) {
    builder->tags.len = 0;
    for (size_t i = 0; i < count; i++) {
        list_tag(builder, tags[i]);
        if (!builder_keeps(builder, KEEP_TAGS))
            continue;
        struct tag tag = {.key = builder_string(builder, tags[i].key)};
        tag.value = builder_string(builder, tags[i].value);
        VECTOR_PUSH(&builder->tags, tag);
    }
    return tag_table_add(&builder->profile->tag_sets,
                         (struct tag_set){builder->tags.items, builder->tags.len});
}

static ALWAYS_INLINE void note_span(struct weight_part *part, double start, double end) {
    part->start = part->has_times ? MIN(part->start, start) : start;
    part->end = part->has_times ? MAX(part->end, end) : end;
    part->has_times = true;
}

// These two take up to SAMPLES_AT_ONCE of one column and table, and the number of each one's row.
static ALWAYS_INLINE void log_times(struct builder *builder, struct sample_table *table,
                                    const struct sample *samples, const uint32_t *rows,
                                    size_t count, bool are_drawn) {
    struct weight_part *part = builder_part(builder, samples->column);
    struct weight_part span = {
        .has_times = part->has_times, .start = part->start, .end = part->end};
    const double until = samples->column ? 0 : builder->options->keep_times_until;
    const bool keeps_times = builder_keeps(builder, KEEP_TIMES);
    const bool keeps_cpu = builder_keeps(builder, KEEP_CPU);
    const uint32_t source = (uint32_t)builder->profile->sources.len - 1;
    struct time_entry entries[SAMPLES_AT_ONCE];
    size_t len = 0;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &samples[i];
        if (!sample->has_time)
            continue;
        note_span(&span, sample->time, sample->time + sample->duration);
        // The start of the file's own weight can only move earlier, or to 0, so nothing can bring
        // a late sample back into range.
        if (keeps_times && (until == 0 || sample->time - MAX(span.start, 0) < until))
            entries[len++] = (struct time_entry){sample->time,
                                                 sample->duration,
                                                 sample->weight,
                                                 sample->count,
                                                 keeps_cpu ? sample->cpu : 0,
                                                 rows[i],
                                                 source};
    }
    if (span.has_times)
        note_span(part, span.start, span.end);
    struct weight_column *column = &table->columns.items[samples->column];
    if (len)
        time_log_add(are_drawn ? &column->drawn : &column->log, entries, len);
}

static ALWAYS_INLINE void add_to_rows(struct builder *builder, struct sample_table *table,
                                      const struct sample *samples, const uint32_t *rows,
                                      size_t count) {
    enum { LOOK_AHEAD = 16 };
    struct weight_column *column = &table->columns.items[samples->column];
    const bool keeps_cpu = builder_keeps(builder, KEEP_CPU);
    double magnitude = 0;
    bool has_weight = false, has_states = false;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &samples[i];
        if (i + LOOK_AHEAD < count)
            weight_column_prefetch(column, rows[i + LOOK_AHEAD]);
        magnitude += fabs(sample->weight) + fabs(sample->count) + fabs(sample->cpu);
        has_weight |= sample->weight != 0;
        has_states |= sample->state != CPU_UNKNOWN;
        weight_column_add(column, rows[i], sample->weight, sample->count,
                          keeps_cpu ? sample->cpu : 0);
    }
    for (size_t i = 0; builder_keeps(builder, KEEP_SQUARES) && i < count; i++)
        weight_column_add_square(column, rows[i], samples[i].weight,
                                 sample_evidence(samples[i].state, samples[i].weight,
                                                 samples[i].duration, samples[i].count));
    struct weight_part *part = builder_part(builder, samples->column);
    builder->magnitude += magnitude;
    part->has_samples |= magnitude > 0;
    part->has_weight |= has_weight && samples->stack;
    part->has_states |= has_states;
    log_times(builder, table, samples, rows, count, false);
}

static struct row row_of(const struct sample *sample) {
    return row_make(sample->stack, sample->thread, sample->tags, sample->state);
}

static struct sample_table *table_of(const struct builder *builder, const struct sample *sample) {
    return LIKELY(sample->stack) ? &builder->profile->samples : &builder->profile->stackless;
}

uint32_t builder_row(struct builder *builder, const struct sample *sample) {
    return (uint32_t)row_table_index(&builder->profile->samples.keys, row_of(sample));
}

void builder_add(struct builder *builder, const struct sample *sample) {
    struct sample_table *table = table_of(builder, sample);
    uint32_t row = (uint32_t)row_table_index(&table->keys, row_of(sample));
    add_to_rows(builder, table, sample, &row, 1);
}

// Of the first samples that all have a stack, or all lack one. Returns how many it took.
static size_t find_rows(struct row_table *keys, const struct sample *samples, size_t count,
                        uint32_t rows[SAMPLES_AT_ONCE]) {
    enum { LOOK_AHEAD = 16 };
    size_t len = 0;
    for (; len < MIN(count, SAMPLES_AT_ONCE) && !samples[len].stack == !samples->stack; len++)
        row_table_prefetch(keys, row_of(&samples[len]));
    for (size_t i = 0; i < len; i++) {
        row_table_prefetch_row(keys, samples[MIN(i + LOOK_AHEAD, len - 1)].stack);
        rows[i] = (uint32_t)row_table_index(keys, row_of(&samples[i]));
    }
    return len;
}

void builder_add_all(struct builder *builder, const struct sample *samples, size_t count) {
    for (size_t at = 0, len; at < count; at += len) {
        struct sample_table *table = table_of(builder, &samples[at]);
        uint32_t rows[SAMPLES_AT_ONCE];
        len = find_rows(&table->keys, &samples[at], count - at, rows);
        add_to_rows(builder, table, &samples[at], rows, len);
    }
}

void builder_log_times(struct builder *builder, const struct sample *samples, size_t count) {
    for (size_t at = 0, len; at < count; at += len) {
        struct sample_table *table = table_of(builder, &samples[at]);
        uint32_t rows[SAMPLES_AT_ONCE];
        len = find_rows(&table->keys, &samples[at], count - at, rows);
        log_times(builder, table, &samples[at], rows, len,
                  builder_weight(builder, samples->column)->times_thinned);
    }
}

struct sample_block *builder_begin_thinning(struct builder *builder, weight_id id, size_t count,
                                            bool has_weights) {
    struct weight *weight = builder_weight(builder, id);
    struct weight_column *column = &builder->profile->samples.columns.items[id];
    weight->has_unthinned |= !weight->times_thinned && builder_keeps(builder, KEEP_UNTHINNED);
    weight->times_thinned = builder_keeps(builder, KEEP_TIMES);
    size_t total = count;
    VECTOR_EACH (block, &column->unthinned) {
        total += block->len;
    }
    weight->has_unthinned &= !id || total <= OTHER_UNTHINNED_MAX;
    if (!weight->has_unthinned) {
        weight_column_drop_unthinned(column);
        return NULL;
    }
    struct sample_block block = {
        NEW_ARRAY(double, count), has_weights ? NEW_ARRAY(double, count) : NULL,
        NEW_ARRAY(uint32_t, count), .source = (uint32_t)builder->profile->sources.len - 1};
    VECTOR_PUSH(&column->unthinned, block);
    return &VECTOR_LAST(&column->unthinned);
}

void builder_note_time(struct builder *builder, weight_id column, double time) {
    note_span(builder_part(builder, column), time, time);
}

void builder_add_waiting(struct builder *builder, struct sample sample) {
    if (!builder->waiting_stack) {
        struct function function = {.name = builder_string(builder, text_of(WAITING_NAME))};
        struct frame frame = {.site.function = profile_add_function(builder->profile, function)};
        builder->waiting_stack = builder_stack(builder, 0, builder_frame(builder, frame));
    }
    sample.stack = builder->waiting_stack;
    sample.state = CPU_WAITING;
    builder_add(builder, &sample);
}

void builder_begin_file(struct builder *builder, const char *path, const char *format) {
    struct profile *profile = builder->profile;
    builder->path = path;
    builder->magnitude = 0;
    builder->kept.len = builder->offers.len = 0;
    id_map_free(&builder->threads_of_file);
    struct source source = {.path = builder_string(builder, text_of(path)), .format = format};
    VECTOR_PUSH(&profile->sources, source);
    VECTOR_EACH (weight, &profile->weights) {
        VECTOR_EXTEND(&weight->parts, profile->sources.len);
    }
}

static void settle_duration(struct builder *builder) {
    struct source *source = builder_source(builder);
    const struct weight_part *part = builder_part(builder, 0);
    if (source->duration == 0 && !part->times_estimated && isfinite(part->end - part->start))
        source->duration = part->end - part->start;
}

void builder_set_clock(struct builder *builder, struct file_clock clock) {
    settle_duration(builder);
    VECTOR_EACH (weight, &builder->profile->weights) {
        struct weight_part *part = &VECTOR_LAST(&weight->parts);
        if (!clock.is_set || !part->has_times)
            continue;
        part->start = clock.first;
        part->end = MAX(part->end, clock.last);
    }
}

bool builder_end_file(struct builder *builder) {
    const struct limits *limits = &builder->options->input.limits;
    if (!(builder->magnitude < MAGNITUDE_MAX))
        return error_set(builder->err, STATUS_BAD_INPUT, "%s: its weights are too large to add up",
                         builder->path);
    if (builder->profile->strings.longest > limits->name_length)
        return error_set(builder->err, STATUS_BAD_INPUT,
                         "%s: a name of %zu bytes is too long" LIMIT_HINT("name-length"),
                         builder->path, builder->profile->strings.longest, limits->name_length);
    builder_end_markers(builder);
    settle_duration(builder);
    return true;
}

void builder_free(struct builder *builder) {
    vector_free(&builder->kept);
    vector_free(&builder->offers);
    hash_index_free(&builder->thread_index);
    id_map_free(&builder->threads_of_file);
    id_map_free(&builder->counters_of_file);
    id_map_free(&builder->prefetched);
    id_map_free(&builder->known_tags);
    id_map_free(&builder->weight_of_name);
    vector_free(&builder->tags);
    buffer_free(&builder->scratch);
    call_graph_drop(&builder->call_graph);
}
