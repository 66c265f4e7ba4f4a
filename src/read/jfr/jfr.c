// Java Flight Recorder files, from the JDK or async-profiler. One chunk is held at a time.
#include "read/clock.h"
#include "read/jfr/constants.h"
#include "read/jfr/first_allocations.h"
#include "read/jfr/markers.h"
#include "read/jfr/survey.h"
#include "read/reader.h"

#include <math.h>

// A kept weight, and what was lost of it.
struct target {
    const struct jfr_weight *weight;
    weight_id column;
    double total_weight, truncated_weight, lost_samples;
    uint64_t stacks_missing;
    struct first_allocations firsts;
};

struct recording {
    struct builder *builder;
    struct jfr_survey survey;
    const struct jfr_weight *weight; // the default; NULL if the file has none that will do
    bool weight_chosen;
    VECTOR(struct target) targets;
    unsigned kept_events;
    uint64_t start_nanoseconds; // of the first chunk, so that times keep their precision
    unsigned own_events;        // of the weight that the file has without --weight
    struct file_clock clock;
    bool unfinished;
    uint64_t unfinished_at;
    double lost_bytes;
    uint64_t stacks_found;
    struct id_map started_threads; // during the recording, by key
};

static void release(struct recording *recording) {
    VECTOR_EACH (target, &recording->targets) {
        first_allocations_free(&target->firsts);
    }
    vector_free(&recording->targets);
    id_map_free(&recording->started_threads);
}

static struct sample weigh(const struct recording *recording, const struct target *target,
                           const struct jfr_chunk *chunk, unsigned kind,
                           const struct jfr_value *values) {
    // A new allocation buffer is what makes an event, so the event stands for all of it.
    uint64_t amount = values[kind == EVENT_NEW_TLAB ? ROLE_TLAB_SIZE : ROLE_AMOUNT].number;
    struct sample sample = {.column = target->column,
                            .count = kind == EVENT_WALL_CLOCK ? (double)(uint32_t)amount : 1};
    switch (target->weight->measure) {
    case MEASURE_SAMPLES:
    case MEASURE_OBJECTS:
        sample.weight = sample.count;
        break;
    case MEASURE_BYTES:
        sample.weight = (double)(int64_t)amount;
        break;
    case MEASURE_DURATION:
        sample.weight = fmax(round(jfr_nanoseconds(chunk, values[ROLE_DURATION].number)), 0);
        break;
    case MEASURE_PERIOD:
        sample.weight = round(jfr_nanoseconds(chunk, amount));
        break;
    case MEASURE_CPU_INTERVAL:
    case MEASURE_WALL_INTERVAL:
        sample.weight = sample.count * jfr_survey_interval(&recording->survey, target->weight);
        break;
    }
    return sample;
}

static double time_of(const struct recording *recording, const struct jfr_chunk *chunk,
                      const struct jfr_value *values) {
    return (double)(int64_t)(chunk->start_nanoseconds - recording->start_nanoseconds) +
           jfr_nanoseconds(chunk, values[ROLE_START_TIME].number - chunk->start_ticks);
}

static void add_sample(struct recording *recording, struct target *target,
                       struct jfr_constants *constants, unsigned kind,
                       const struct jfr_value *values) {
    const struct jfr_chunk *chunk = constants->chunk;
    struct sample sample = weigh(recording, target, chunk, kind, values);
    const struct jfr_entry *stack = jfr_stack(constants, &values[ROLE_STACK_TRACE]);
    sample.stack = stack ? stack->result : 0;
    sample.thread = jfr_thread(constants, &values[ROLE_THREAD]);
    sample.has_time = values[ROLE_START_TIME].field != NULL;
    sample.time = time_of(recording, chunk, values);
    // The JVM calls a thread in native code runnable even while it sleeps there.
    if (kind != EVENT_NATIVE_METHOD && kind != EVENT_OLD_OBJECT)
        sample.state =
            values[ROLE_STATE].field ? jfr_state(constants, &values[ROLE_STATE]) : CPU_RUNNING;
    // async-profiler writes one event for a run of samples of a sleeping thread.
    sample.duration = fmax(jfr_nanoseconds(chunk, values[ROLE_TIME_SPAN].number), 0);
    if (target->weight->measure == MEASURE_DURATION) {
        sample.state = CPU_WAITING;
        sample.duration = sample.weight;
    }
    if (kind >= EVENT_ALLOCATION)
        sample.tags = jfr_class_tag(constants, values);
    bool is_final = true;
    if (kind == EVENT_ALLOCATION)
        is_final = first_allocations_add(&target->firsts, recording->builder,
                                         jfr_thread_key(constants, &values[ROLE_THREAD]), sample);
    else if (!sample.stack && target->weight->measure == MEASURE_DURATION)
        builder_add_waiting(recording->builder, sample);
    else
        builder_add(recording->builder, &sample);

    recording->stacks_found += sample.stack != 0;
    target->stacks_missing +=
        !stack && values[ROLE_STACK_TRACE].number && target->weight->measure != MEASURE_DURATION;
    if (sample.stack && is_final) {
        target->total_weight += fabs(sample.weight);
        target->truncated_weight += stack->truncated ? fabs(sample.weight) : 0;
    }
}

// The main thread's start has no parent, and is reported when the JVM is already under way.
static void note_start(struct recording *recording, struct jfr_constants *constants,
                       const struct jfr_value *values) {
    uint32_t key = jfr_thread_key(constants, &values[ROLE_STARTED_THREAD]);
    if (key != JFR_VIRTUAL_THREADS && values[ROLE_PARENT_THREAD].number)
        *id_map_at(&recording->started_threads, key) = true;
}

static void list_targets(struct recording *recording) {
    VECTOR_PUSH(&recording->targets, (struct target){.weight = recording->weight});
    recording->kept_events = recording->weight->events;
    const struct jfr_weight *other = NULL;
    while ((other = jfr_survey_next_weight(&recording->survey, other))) {
        weight_id column =
            other == recording->weight ? 0 : builder_other_weight(recording->builder, other->name);
        if (!column)
            continue;
        VECTOR_PUSH(&recording->targets, (struct target){.weight = other, .column = column});
        recording->kept_events |= other->events;
    }
    if (recording->kept_events & EVENT_ALLOCATION)
        recording->kept_events |= EVENT_THREAD_START;
}

// A later chunk may bring the first events of a better weight.
static void choose_clock(struct recording *recording) {
    const struct jfr_weight *own = jfr_survey_next_weight(&recording->survey, NULL);
    if (own && own->events != recording->own_events) {
        recording->own_events = own->events;
        recording->clock = (struct file_clock){0};
    }
}

static void read_samples(struct recording *recording, struct jfr_chunk *chunk) {
    SCOPED(jfr_constants_free)
    struct jfr_constants constants = {.chunk = chunk,
                                      .builder = recording->builder,
                                      .process = recording->survey.process,
                                      .pid = recording->survey.pid};
    recording->lost_bytes += recording->survey.lost_bytes;
    if (!recording->targets.len)
        list_targets(recording);
    VECTOR_EACH (target, &recording->targets) {
        if (target->weight->events == EVENT_CPU_TIME)
            target->lost_samples += recording->survey.lost_samples;
    }
    choose_clock(recording);
    struct text rest = chunk->events;
    for (struct jfr_event event; jfr_ok(chunk) && jfr_next_event(&rest, &event);) {
        const struct jfr_type *type = jfr_event_type(chunk, &event);
        struct jfr_record record;
        if (!type || !(type->event & (recording->kept_events | recording->own_events)) ||
            !jfr_read_record(chunk, type, &event.fields, &record))
            continue;
        if (type->event & recording->own_events && record.values[ROLE_START_TIME].field)
            file_clock_note(&recording->clock, time_of(recording, chunk, record.values));
        if (type->event == EVENT_THREAD_START)
            note_start(recording, &constants, record.values);
        VECTOR_EACH (target, &recording->targets) {
            if (type->event & target->weight->events)
                add_sample(recording, target, &constants, type->event, record.values);
        }
    }
}

// Which events are meant can depend on later chunks: a file may have only allocations, or start
// with a chunk that has. Until that is known, chunks are surveyed and left in the input's window.
static bool read_chunks(struct recording *recording, struct input *in) {
    for (size_t ahead = 0; !error_is_set(in->err);) {
        bool at_end = !input_need(in, ahead + 1);
        if (at_end && !ahead)
            break;
        if (at_end || (ahead && recording->weight_chosen)) {
            recording->weight_chosen = true;
            ahead = 0;
        }
        SCOPED(jfr_chunk_free) struct jfr_chunk chunk = {0};
        bool usable = jfr_chunk_open(&chunk, in, ahead) &&
                      jfr_survey_chunk(&recording->survey, &chunk, recording->builder);
        if (!recording->weight_chosen)
            recording->weight = jfr_survey_weight(&recording->survey, recording->builder->options,
                                                  &recording->weight_chosen);
        if (ahead || !recording->weight_chosen) {
            ahead += chunk.bytes.len;
            continue;
        }
        if (usable && !recording->start_nanoseconds)
            recording->start_nanoseconds = chunk.start_nanoseconds;
        if (usable)
            builder_source(recording->builder)->elapsed += (double)(int64_t)chunk.duration;
        if (usable && recording->weight)
            read_samples(recording, &chunk);
        if (usable && builder_keeps(recording->builder, KEEP_MARKERS | KEEP_CAUSES))
            jfr_add_markers(&chunk, &recording->survey, recording->builder,
                            recording->start_nanoseconds);
        if (chunk.unfinished && !recording->unfinished) {
            recording->unfinished = true;
            recording->unfinished_at = input_offset(in);
        }
        in->pos += chunk.bytes.len;
    }
    return !error_is_set(in->err);
}

static void warn_of_target(struct builder *builder, const struct target *target) {
    if (target->stacks_missing)
        builder_warn_of(builder, target->column, "missing-stacks",
                        "%" PRIu64 " events name a stack trace that was never written, and are not "
                        "counted",
                        target->stacks_missing);
    if (target->truncated_weight > 0)
        builder_warn_of(
            builder, target->column, "truncated-stacks",
            "%.3g%% of the weight is in stacks that lost their outer frames, so callers' "
            "totals are too low; record with -XX:FlightRecorderOptions:stackdepth=2048, "
            "or a higher jstackdepth in async-profiler",
            100 * target->truncated_weight / target->total_weight);
    if (target->lost_samples > 0)
        builder_warn_of(builder, target->column, "lost-samples",
                        "the JVM dropped %.0f CPU-time samples; record with a longer throttle",
                        target->lost_samples);
}

static void warn_of_losses(const struct recording *recording) {
    struct builder *builder = recording->builder;
    if (recording->unfinished)
        builder_warn(builder, "cut-short",
                     "the chunk at byte %" PRIu64 " is unfinished and was read as far as it goes; "
                     "stop or dump the recording before copying it",
                     recording->unfinished_at);
    if (recording->lost_bytes > 0)
        builder_warn(builder, "lost-samples",
                     "the JVM dropped %.0f bytes of events; record with a larger "
                     "-XX:FlightRecorderOptions:memorysize",
                     recording->lost_bytes);
    VECTOR_EACH (target, &recording->targets) {
        warn_of_target(builder, target);
    }
}

static double sampling_interval(const struct recording *recording) {
    if (!recording->weight)
        return 0;
    struct jfr_weight as_time = *recording->weight;
    bool executing = as_time.events == EVENT_EXECUTION;
    if (executing && recording->survey.period > 0)
        return recording->survey.period;
    if (!executing && as_time.events != EVENT_WALL_CLOCK)
        return 0;
    bool on_cpu = executing && recording->survey.engine == ENGINE_CPU;
    as_time.measure = on_cpu ? MEASURE_CPU_INTERVAL : MEASURE_WALL_INTERVAL;
    return jfr_survey_interval(&recording->survey, &as_time);
}

static bool jfr_read(struct input *in, struct builder *builder) {
    SCOPED(release) struct recording recording = {.builder = builder};
    if (!read_chunks(&recording, in))
        return false;
    if (recording.unfinished && !recording.stacks_found &&
        (recording.weight || !recording.survey.weights))
        return input_fail(in, "the recording is cut short before any of its stack traces; "
                              "stop or dump it before copying it");
    VECTOR_EACH (target, &recording.targets) {
        first_allocations_finish(&target->firsts, builder, &recording.started_threads);
    }
    builder_source(builder)->interval = sampling_interval(&recording);
    if (recording.weight && recording.weight->events == EVENT_EXECUTION)
        builder_part(builder, 0)->cpu_per_sample = jfr_survey_cpu_per_sample(&recording.survey);
    warn_of_losses(&recording);
    if (!jfr_survey_offer(&recording.survey, builder))
        return false;
    builder_set_clock(builder, recording.clock);
    return true;
}

static bool jfr_sniff(struct text head, bool whole) {
    (void)whole;
    return jfr_starts_chunk(head);
}

const struct reader jfr_reader = {
    .name = "jfr",
    .description = "Java Flight Recorder, from the JDK or async-profiler",
    .sniff = jfr_sniff,
    .read = jfr_read,
};
