#include "read/builder.h"

#include "base/nearest.h"
#include "names/demangle.h"

#include <math.h>
#include <stdio.h>

enum { TAGS_LISTED_MAX = 500 };

// Far beyond any measurement, and far enough below the largest double that sums stay finite.
static const double MAGNITUDE_MAX = 1e100;

void builder_warn(struct builder *builder, const char *code, const char *format, ...) {
    LOCAL_BUFFER(message);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    warnings_add(&builder->profile->warnings, code, "%s: %s", builder->file.path,
                 buffer_string(&message));
}

static size_t find_offer(const struct weight_offer *offers, size_t count, const char *name) {
    size_t at = 0;
    while (at < count && strcmp(offers[at].name, name) != 0)
        at++;
    return at;
}

static bool refuse_weight(struct builder *builder, const struct weight_offer *offers,
                          size_t count) {
    LOCAL_BUFFER(known);
    struct nearest nearest = {.wanted = builder->options->weight};
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&known, "%s%s", i ? ", " : "", offers[i].name);
        nearest_offer(&nearest, offers[i].name);
    }
    nearest_describe(&nearest, &known);
    return error_set(builder->err, STATUS_USAGE, "%s: has no weight '%s'; it has: %s",
                     builder->file.path, nearest.wanted, buffer_string(&known));
}

static bool match_earlier_weight(struct builder *builder, struct weight_kind weight) {
    struct profile *profile = builder->profile;
    const char *first_path = profile_string(profile, profile->sources.items[0].path);
    if (weight.unit != profile->weight.unit)
        return error_set(builder->err, STATUS_BAD_INPUT,
                         "%s: is in %s, but %s is in %s; choose a --weight that both have",
                         builder->file.path, unit_name(weight.unit), first_path,
                         unit_name(profile->weight.unit));
    if (weight.name != profile->weight.name && weight.unit != UNIT_SAMPLES)
        builder_warn(builder, "mixed-weights", "its weight '%s' was added to '%s' of %s",
                     profile_string(profile, weight.name),
                     profile_string(profile, profile->weight.name), first_path);
    return true;
}

static struct weight_kind kind_of(struct builder *builder, struct weight_offer offer) {
    return (struct weight_kind){builder_string(builder, text_of(offer.name)), offer.unit};
}

bool builder_choose_weight(struct builder *builder, const struct weight_offer *offers, size_t count,
                           size_t own, size_t *chosen) {
    const struct read_options *options = builder->options;
    *chosen = options->weight ? find_offer(offers, count, options->weight) : own;
    if (*chosen == count && options->weight_may_fall_back) {
        size_t samples = find_offer(offers, count, "samples");
        *chosen = samples < count ? samples : own;
    }
    if (*chosen == count)
        return refuse_weight(builder, offers, count);
    struct profile *profile = builder->profile;
    if (profile->sources.len > 1)
        return match_earlier_weight(builder, kind_of(builder, offers[*chosen]));
    profile->weight = kind_of(builder, offers[*chosen]);
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&profile->weights, kind_of(builder, offers[i]));
    return true;
}

string_id builder_native_name(struct builder *builder, struct text symbol) {
    return builder_string(builder, demangle(symbol, &builder->scratch));
}

string_id builder_number(struct builder *builder, int64_t number) {
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return builder_string(builder, text_of(digits));
}

frame_id builder_frame(struct builder *builder, struct frame frame) {
    struct profile *profile = builder->profile;
    if (!frame.site.function && frame.library && !builder->naming->options->no_symbols &&
        profile->libraries.items[frame.library].kind == LIBRARY_NATIVE &&
        !id_map_get(&builder->prefetched, frame.library)) {
        *id_map_at(&builder->prefetched, frame.library) = true;
        symbolizer_prefetch(builder->naming->symbolizer, profile, frame.library);
    }
    return profile_add_frame(profile, frame);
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
    // Ids differ from run to run, so keeping them would make memory grow with the number of files.
    struct thread identity = {.name = thread.name, .process = thread.process};
    if (!builder->merging_threads) {
        identity.tid = thread.tid;
        identity.pid = thread.pid;
    }
    thread_id id = find_or_add_thread(builder, identity);
    uint32_t *seen =
        id_map_at(&builder->threads_of_file, hash_pair(id, id_pair(thread.tid, thread.pid)));
    builder->profile->threads.items[id].merged += !*seen;
    *seen = true;
    return id;
}

static void remember_tag(struct builder *builder, struct tag tag) {
    if (builder->profile->tags.len == TAGS_LISTED_MAX)
        return;
    uint32_t *known =
        id_map_at(&builder->known_tags, hash_pair(hash_bytes(tag.key.data, tag.key.len),
                                                  hash_bytes(tag.value.data, tag.value.len)));
    if (*known)
        return;
    *known = true;
    buffer_truncate(&builder->scratch, 0);
    buffer_printf(&builder->scratch, "%.*s=%.*s", TEXT_ARG(tag.key), TEXT_ARG(tag.value));
    VECTOR_PUSH(&builder->profile->tags, builder_string(builder, buffer_text(&builder->scratch)));
}

static struct tag split_tag(const char *spelled) {
    struct tag tag = {.value = text_of(spelled)};
    text_split(&tag.value, '=', &tag.key);
    return tag;
}

static bool key_is_satisfied(struct text key, const string_vector *wanted, const struct tag *tags,
                             size_t count) {
    VECTOR_EACH (spelled, wanted) {
        struct tag choice = split_tag(*spelled);
        for (size_t i = 0; i < count && text_equal(choice.key, key); i++)
            if (text_equal(tags[i].key, key) && text_equal(tags[i].value, choice.value))
                return true;
    }
    return false;
}

bool builder_tags_match(struct builder *builder, const struct tag *tags, size_t count) {
    const string_vector *wanted = &builder->options->tags;
    builder->file.has_tags = true;
    for (size_t i = 0; i < count; i++)
        remember_tag(builder, tags[i]);
    VECTOR_EACH (spelled, wanted) {
        if (!key_is_satisfied(split_tag(*spelled).key, wanted, tags, count))
            return false;
    }
    return true;
}

static void leave_out(struct builder *builder, const struct sample *sample, double share) {
    if (sample->stack)
        builder->profile->unselected_weight += sample->weight * share;
}

static ALWAYS_INLINE void record(struct builder *builder, const struct sample *sample) {
    struct profile *profile = builder->profile;
    if (UNLIKELY(!sample->stack)) {
        profile->stackless_weight += sample->weight;
        return;
    }
    size_t at = sample_table_row(&profile->samples, sample->thread, sample->stack);
    profile->samples.rows.items[at].weight += sample->weight;
    profile->samples.rows.items[at].count += sample->count;
    struct thread *thread = &profile->threads.items[sample->thread];
    thread->cpu += sample->cpu;
    thread->off_cpu += sample->state == CPU_WAITING ? sample->weight : 0;
    if (builder->options->need_cpu && profile->has_cpu) {
        VECTOR_EXTEND(&profile->samples.cpu, at + 1);
        profile->samples.cpu.items[at] += sample->cpu;
    }
    if (builder->options->need_activity && sample->has_time) {
        if (!thread->activity)
            thread->activity = NEW(struct activity);
        activity_add(thread->activity, sample->time, sample->duration, fabs(sample->weight));
    }
}

static ALWAYS_INLINE void add(struct builder *builder, const struct sample *sample) {
    const struct read_options *options = builder->options;
    struct file_state *file = &builder->file;
    file->magnitude += fabs(sample->weight) + fabs(sample->count) + fabs(sample->cpu);
    file->cpu_state_known |= sample->state != CPU_UNKNOWN;
    if (sample->has_time) {
        file->has_times = true;
        file->first_time = MIN(file->first_time, sample->time);
        file->last_time = MAX(file->last_time, sample->time + sample->duration);
    }
    bool wrong_tags = options->tags.len && (sample->wrong_tags || !file->has_tags);
    // The start can only move earlier, so a sample that is already too late stays too late.
    bool wrong_time = options->time.set &&
                      (!sample->has_time || sample->time - file->first_time >= options->time.to);
    if (wrong_tags || wrong_time || (options->on_cpu && sample->state == CPU_WAITING))
        leave_out(builder, sample, 1);
    else if (options->time.set)
        VECTOR_PUSH(&file->awaiting_start, *sample);
    else
        record(builder, sample);
}

void builder_add(struct builder *builder, const struct sample *sample) {
    add(builder, sample);
}

void builder_add_all(struct builder *builder, const struct sample *samples, size_t count) {
    enum { LOOK_AHEAD = 16 };
    const struct sample_table *table = &builder->profile->samples;
    for (size_t i = 0; i < count; i++)
        sample_table_prefetch_number(table, samples[i].stack);
    for (size_t i = 0; i < count; i++) {
        sample_table_prefetch_row(table, samples[MIN(i + LOOK_AHEAD, count - 1)].stack);
        add(builder, &samples[i]);
    }
}

static void record_within_range(struct builder *builder, struct sample sample) {
    const struct time_range *range = &builder->options->time;
    double start = sample.time - builder->file.first_time;
    bool starts_within = start >= range->from && start < range->to;
    double share = starts_within;
    if (sample.duration > 0) {
        double overlap = fmin(start + sample.duration, range->to) - fmax(start, range->from);
        share = fmin(fmax(overlap, 0) / sample.duration, 1);
    }
    leave_out(builder, &sample, 1 - share);
    if (share == 0)
        return;
    if (share < 1) {
        sample.weight = round(sample.weight * share);
        sample.cpu *= share;
        sample.count *= starts_within;
        sample.duration *= share;
        sample.time = builder->file.first_time + fmax(start, range->from);
    }
    record(builder, &sample);
}

void builder_begin_file(struct builder *builder, const char *path, const char *format) {
    builder->file =
        (struct file_state){.path = path, .first_time = HUGE_VAL, .last_time = -HUGE_VAL};
    id_map_free(&builder->threads_of_file);
    struct source source = {.path = builder_string(builder, text_of(path)), .format = format};
    VECTOR_PUSH(&builder->profile->sources, source);
}

static bool check_file(struct builder *builder) {
    const struct file_state *file = &builder->file;
    const struct limits *limits = &builder->options->input.limits;
    if (!(file->magnitude < MAGNITUDE_MAX))
        return error_set(builder->err, STATUS_BAD_INPUT, "%s: its weights are too large to add up",
                         file->path);
    if (builder->profile->strings.longest > limits->name_length)
        return error_set(builder->err, STATUS_BAD_INPUT,
                         "%s: a name of %zu bytes is too long" LIMIT_HINT("name-length"),
                         file->path, builder->profile->strings.longest, limits->name_length);
    if (builder->options->time.set && !file->has_times && file->magnitude > 0)
        return error_set(builder->err, STATUS_USAGE, "%s: has no sample times, which --time needs",
                         file->path);
    if (builder->options->on_cpu && !file->cpu_state_known)
        builder_warn(builder, "no-cpu-state",
                     "does not say which samples were on the CPU, so --on-cpu kept them all");
    return true;
}

bool builder_end_file(struct builder *builder) {
    struct file_state *file = &builder->file;
    if (!check_file(builder))
        return false;
    VECTOR_EACH (sample, &file->awaiting_start) {
        record_within_range(builder, *sample);
    }
    vector_free(&file->awaiting_start);
    struct source *source = builder_source(builder);
    if (file->has_times) {
        builder->profile->has_times = true;
        source->start = file->first_time;
        if (source->duration == 0 && isfinite(file->last_time - file->first_time))
            source->duration = file->last_time - file->first_time;
    }
    return true;
}

void builder_free(struct builder *builder) {
    hash_index_free(&builder->thread_index);
    id_map_free(&builder->threads_of_file);
    id_map_free(&builder->prefetched);
    id_map_free(&builder->known_tags);
    buffer_free(&builder->scratch);
    vector_free(&builder->file.awaiting_start);
}
