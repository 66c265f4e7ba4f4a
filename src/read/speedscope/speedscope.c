// speedscope's own format: weighs the profiles of a parsed document.
#include "read/reader.h"
#include "read/speedscope/names.h"

#include <math.h>

struct file_unit {
    enum unit unit;
    double size; // in ours; 0 if the word is unknown
};

// A kept weight. The file has one for each unit.
struct target {
    weight_id column;
    enum unit unit;
    bool counts_any_unit; // it is "samples" beside another unit, whose samples count 1 each
    struct call_faults faults;
};

struct weighing {
    struct input *in;
    struct builder *builder;
    struct speedscope_document document;
    struct speedscope_frames shared_frames;
    VECTOR(struct target) targets;
    struct instant origin;   // of the first thread with events in time
    double origin_unit_size; // 0 before that thread
    uint64_t sample_count;   // of all threads
};

enum thread_kind {
    THREAD_SAMPLED,
    THREAD_EVENTED,
    THREAD_COUNTED, // its weights are those of all threads, as rbspy writes them, so of no use
    THREAD_UNEVEN,
    THREAD_UNKNOWN
};

static struct text text_in(const struct weighing *weighing, string_id id) {
    return profile_text(weighing->builder->profile, id);
}

static struct file_unit unit_of(const struct weighing *weighing,
                                const struct speedscope_thread *thread) {
    static const struct {
        const char *word;
        struct file_unit unit;
    } units[] = {
        {"seconds", {UNIT_NANOSECONDS, 1e9}},
        {"s", {UNIT_NANOSECONDS, 1e9}},
        {"milliseconds", {UNIT_NANOSECONDS, 1e6}},
        {"ms", {UNIT_NANOSECONDS, 1e6}},
        {"microseconds", {UNIT_NANOSECONDS, 1e3}},
        {"us", {UNIT_NANOSECONDS, 1e3}},
        {"\u00B5s", {UNIT_NANOSECONDS, 1e3}},
        {"nanoseconds", {UNIT_NANOSECONDS, 1}},
        {"ns", {UNIT_NANOSECONDS, 1}},
        {"bytes", {UNIT_BYTES, 1}},
        {"none", {UNIT_SAMPLES, 1}},
        {"samples", {UNIT_SAMPLES, 1}},
        {"", {UNIT_SAMPLES, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_is(text_in(weighing, thread->unit), units[i].word))
            return units[i].unit;
    return (struct file_unit){UNIT_SAMPLES, 0};
}

static double convert(double amount, struct file_unit unit) {
    return unit.size > 1 ? round(amount * unit.size) : amount;
}

static struct weight_offer offer_of(enum unit unit) {
    return (struct weight_offer){unit == UNIT_NANOSECONDS ? "wall" : unit_name(unit), unit};
}

static enum thread_kind kind_of_sampled(const struct weighing *weighing,
                                        const struct speedscope_thread *thread) {
    if (thread->sample_count == thread->weight_count)
        return THREAD_SAMPLED;
    bool shared = thread->weight_count == weighing->sample_count &&
                  unit_of(weighing, thread).unit == UNIT_NANOSECONDS;
    return shared ? THREAD_COUNTED : THREAD_UNEVEN;
}

static enum thread_kind kind_of(const struct weighing *weighing,
                                const struct speedscope_thread *thread) {
    struct text type = text_in(weighing, thread->type);
    if (type.len ? text_is(type, "sampled") : thread->has_samples)
        return kind_of_sampled(weighing, thread);
    return (type.len ? text_is(type, "evented") : thread->has_events) ? THREAD_EVENTED
                                                                      : THREAD_UNKNOWN;
}

static void add_offer(struct weight_offer *offers, size_t *count, enum unit unit) {
    for (size_t i = 0; i < *count; i++)
        if (offers[i].unit == unit)
            return;
    offers[(*count)++] = offer_of(unit);
}

// The first readable profile gives the file's own weight and unit.
static bool offer_weights(struct weighing *weighing) {
    struct weight_offer offers[UNIT_COUNT];
    size_t count = 0;
    const struct speedscope_thread *first = NULL;
    VECTOR_EACH (thread, &weighing->document.threads) {
        weighing->sample_count += thread->sample_count;
    }
    bool any_counted = false;
    VECTOR_EACH (thread, &weighing->document.threads) {
        enum thread_kind kind = kind_of(weighing, thread);
        any_counted = any_counted || kind == THREAD_COUNTED;
        if (kind != THREAD_SAMPLED && kind != THREAD_EVENTED)
            continue;
        first = first ? first : thread;
        add_offer(offers, &count, unit_of(weighing, thread).unit);
        if (kind == THREAD_SAMPLED)
            add_offer(offers, &count, UNIT_SAMPLES);
    }
    if (any_counted) {
        add_offer(offers, &count, UNIT_SAMPLES);
    } else if (!first) {
        first = weighing->document.threads.len ? weighing->document.threads.items : NULL;
        add_offer(offers, &count, first ? unit_of(weighing, first).unit : UNIT_SAMPLES);
        add_offer(offers, &count, UNIT_SAMPLES);
    }
    struct builder *builder = weighing->builder;
    if (!builder_offer_weights(builder, offers, count, 0))
        return false;
    VECTOR_EACH (thread, &weighing->document.threads) {
        builder_source(builder)->has_samples |= thread->sample_count > 0;
        if (thread->sample_count || thread->events.len)
            builder_note_data(builder, offer_of(unit_of(weighing, thread).unit).name);
    }
    VECTOR_EACH (kept, &builder->kept) {
        enum unit unit = offers[kept->offer].unit;
        VECTOR_PUSH(&weighing->targets,
                    (struct target){kept->column, unit, unit == UNIT_SAMPLES && kept->offer, {0}});
        if (first && kept->offer == 0 && builder->profile->sources.len == 1) {
            builder_weight(builder, kept->column)->file_unit = first->unit;
            builder_weight(builder, kept->column)->file_unit_size =
                fmax(unit_of(weighing, first).size, 1);
        }
    }
    return true;
}

static bool refuse_index(const struct weighing *weighing, const struct speedscope_thread *thread,
                         const struct speedscope_frames *frames, uint32_t number) {
    return input_fail_at(weighing->in, thread->offset,
                         "the profile that starts here uses frame %" PRIu32
                         ", but the file lists %zu frames",
                         number - 1, frames->ids.len - 1);
}

// Rewrites each node of the thread's tree, so that its `parent` is the node's stack in the profile.
static bool resolve_stacks(const struct weighing *weighing, struct speedscope_thread *thread,
                           const struct speedscope_frames *frames) {
    struct stack_node *nodes = thread->tree.nodes.items;
    for (size_t id = 1; id < thread->tree.nodes.len; id++) {
        if (nodes[id].frame >= frames->ids.len)
            return refuse_index(weighing, thread, frames, nodes[id].frame);
        stack_id caller = nodes[nodes[id].parent].parent;
        frame_id frame = frames->ids.items[nodes[id].frame];
        nodes[id].parent = caller && id_map_get(&frames->merged, frame)
                               ? caller
                               : builder_stack(weighing->builder, caller, frame);
    }
    return true;
}

// Equal times are those of a sampler. Otherwise an entry may be the sum of any number of samples.
static void describe_sampling(const struct weighing *weighing, weight_id column,
                              const struct speedscope_thread *thread, struct file_unit unit) {
    if (!thread->weights.len)
        return;
    bool even = thread->weights.len == 1;
    double first = convert(thread->weights.items[0].weight, unit);
    if (unit.unit != UNIT_NANOSECONDS)
        builder_set_count_kind(weighing->builder, column,
                               even && first == 1 ? COUNT_SAMPLES : COUNT_ENTRIES);
    else if (even && thread->sample_count > 1 && first > 0)
        builder_source(weighing->builder)->interval = first;
    else if (!even && !text_starts_with(text_in(weighing, weighing->document.exporter), "rbspy"))
        builder_set_count_kind(weighing->builder, column, COUNT_ASSUMED);
}

// The file has no times, so those of a thread are the running sum of its weights.
static void add_runs(const struct weighing *weighing, const struct target *target,
                     const struct speedscope_thread *thread, struct file_unit unit) {
    struct builder *builder = weighing->builder;
    bool own_weight = unit.unit == target->unit;
    struct sample sample = {.column = target->column,
                            .thread = speedscope_thread_add(builder, thread->name),
                            .has_time = builder_keeps(builder, KEEP_TIMES) &&
                                        unit.unit == UNIT_NANOSECONDS};
    const struct weight_run *next = thread->weights.items;
    struct weight_run weights = {0};
    VECTOR_EACH (run, &thread->stacks) {
        sample.stack = thread->tree.nodes.items[run->stack].parent;
        for (uint64_t left = run->count; left;) {
            if (!weights.count) {
                weights = (struct weight_run){convert(next->weight, unit), next->count};
                next++;
            }
            uint64_t count = sample.has_time ? 1 : MIN(left, weights.count);
            double length = sample.has_time ? fmax(weights.weight, 0) : 0;
            sample.count = (double)count;
            sample.weight = own_weight ? weights.weight * sample.count : sample.count;
            sample.duration = own_weight ? length : 0;
            builder_add(builder, &sample);
            sample.time += length;
            weights.count -= count;
            left -= count;
        }
    }
    builder_part(builder, target->column)->times_estimated |= sample.has_time;
}

static void add_counts(const struct weighing *weighing, const struct target *target,
                       const struct speedscope_thread *thread) {
    struct sample sample = {.column = target->column,
                            .thread = speedscope_thread_add(weighing->builder, thread->name)};
    VECTOR_EACH (run, &thread->stacks) {
        sample.stack = thread->tree.nodes.items[run->stack].parent;
        sample.weight = sample.count = run->count;
        builder_add(weighing->builder, &sample);
    }
}

// Nanoseconds from the first thread's origin to this one's.
static double offset_of(struct weighing *weighing, const struct speedscope_thread *thread,
                        struct file_unit unit) {
    if (unit.unit != UNIT_NANOSECONDS)
        return 0;
    if (weighing->origin_unit_size == 0) {
        weighing->origin = thread->origin;
        weighing->origin_unit_size = unit.size;
    }
    if (unit.size == weighing->origin_unit_size)
        return instant_since(thread->origin, weighing->origin) * unit.size;
    const struct instant zero = {0};
    return instant_since(thread->origin, zero) * unit.size -
           instant_since(weighing->origin, zero) * weighing->origin_unit_size;
}

static double convert_time(double at, struct file_unit unit) {
    return unit.unit == UNIT_NANOSECONDS ? round(at * unit.size) : at;
}

static bool add_evented(struct weighing *weighing, struct target *target,
                        struct speedscope_thread *thread, const struct speedscope_frames *frames) {
    struct file_unit unit = unit_of(weighing, thread);
    if (!thread->events.len)
        return true;
    VECTOR_EACH (event, &thread->events) {
        if (event->call >= frames->ids.len)
            return refuse_index(weighing, thread, frames, event->call);
        event->frame = frames->ids.items[event->frame];
        event->time = convert_time(event->time, unit);
    }
    SCOPED(vector_free) double_vector ends = {0};
    call_events_pair(&thread->events, true, &ends, &target->faults);
    struct call_replay replay = {
        .column = target->column,
        .thread = speedscope_thread_add(weighing->builder, thread->name),
        .events = &thread->events,
        .ends = &ends,
        .end = convert_time(instant_since(thread->end, thread->origin), unit),
        .offset = offset_of(weighing, thread, unit),
        .sampled = speedscope_events_are_sampled(text_in(weighing, weighing->document.exporter)),
        .timed = unit.unit == UNIT_NANOSECONDS,
        .ties_ordered = true,
        .merged = &frames->merged};
    return call_events_replay(&replay, weighing->builder, &target->faults);
}

// Warns if not.
static bool is_readable(const struct weighing *weighing, const struct speedscope_thread *thread) {
    struct builder *builder = weighing->builder;
    const char *name = text_in(weighing, thread->name).data;
    enum thread_kind kind = kind_of(weighing, thread);
    if (kind == THREAD_UNKNOWN)
        builder_warn(builder, "skipped-profile",
                     "the profile '%s' was left out: its type '%s' is unknown", name,
                     text_in(weighing, thread->type).data);
    else if (kind == THREAD_UNEVEN)
        builder_warn(builder, "skipped-profile",
                     "the profile '%s' was left out: it has %" PRIu64 " samples but %" PRIu64
                     " weights",
                     name, thread->sample_count, thread->weight_count);
    else if (kind == THREAD_COUNTED)
        builder_warn(builder, "shared-weights",
                     "each process has the weights of all, as rbspy writes them, so its samples "
                     "are counted and not timed; record each by itself for times");
    return kind != THREAD_UNKNOWN && kind != THREAD_UNEVEN;
}

// Warns if not.
static bool suits(const struct weighing *weighing, const struct target *target,
                  const struct speedscope_thread *thread) {
    if (kind_of(weighing, thread) == THREAD_COUNTED)
        return target->unit == UNIT_SAMPLES;
    struct file_unit unit = unit_of(weighing, thread);
    if (unit.unit != target->unit &&
        !(target->counts_any_unit && kind_of(weighing, thread) == THREAD_SAMPLED)) {
        builder_warn_of(weighing->builder, target->column, "mixed-units",
                        "the profile '%s' was left out: its unit is %s, not %s; see it with "
                        "--weight %s",
                        text_in(weighing, thread->name).data, unit_name(unit.unit),
                        unit_name(target->unit), offer_of(unit.unit).name);
        return false;
    }
    if (thread->unknown_weights && unit.unit == target->unit)
        builder_warn_of(weighing->builder, target->column, "missing-weights",
                        "weights of the profile '%s' that are NaN or infinite: %" PRIu64
                        "; they count as 0",
                        text_in(weighing, thread->name).data, thread->unknown_weights);
    if (unit.size == 0)
        builder_warn_of(weighing->builder, target->column, "unknown-unit",
                        "the unit '%s' is unknown, so its weights are shown as samples",
                        text_in(weighing, thread->unit).data);
    return true;
}

static bool add_thread(struct weighing *weighing, struct speedscope_thread *thread) {
    if (!is_readable(weighing, thread))
        return true;
    SCOPED(speedscope_frames_free) struct speedscope_frames own = {0};
    const struct speedscope_frames *frames = thread->frames.len ? &own : &weighing->shared_frames;
    bool first = true;
    VECTOR_EACH (target, &weighing->targets) {
        if (!suits(weighing, target, thread))
            continue;
        if (first && thread->frames.len)
            speedscope_frames_add(&own, weighing->builder, &thread->frames,
                                  weighing->document.exporter);
        if (kind_of(weighing, thread) == THREAD_EVENTED) {
            if (!add_evented(weighing, target, thread, frames)) // only one weight has its unit
                return false;
            continue;
        }
        if (first && !resolve_stacks(weighing, thread, frames))
            return false;
        first = false;
        if (kind_of(weighing, thread) == THREAD_COUNTED) {
            add_counts(weighing, target, thread);
            continue;
        }
        describe_sampling(weighing, target->column, thread, unit_of(weighing, thread));
        add_runs(weighing, target, thread, unit_of(weighing, thread));
    }
    return true;
}

static bool add_threads(struct weighing *weighing) {
    struct speedscope_document *document = &weighing->document;
    builder_source(weighing->builder)->producer = document->exporter;
    builder_source(weighing->builder)->product = document->name;
    speedscope_frames_add(&weighing->shared_frames, weighing->builder, &document->frames,
                          document->exporter);
    VECTOR_EACH (thread, &document->threads) {
        if (!add_thread(weighing, thread))
            return false;
        speedscope_thread_free(thread);
    }
    VECTOR_EACH (target, &weighing->targets) {
        call_faults_warn(&target->faults, weighing->builder, target->column);
    }
    return true;
}

static bool read_speedscope(struct input *in, struct builder *builder) {
    struct weighing weighing = {.in = in, .builder = builder};
    bool read = speedscope_parse(&weighing.document, in, builder) && offer_weights(&weighing) &&
                add_threads(&weighing);
    vector_free(&weighing.targets);
    speedscope_document_free(&weighing.document);
    speedscope_frames_free(&weighing.shared_frames);
    return read;
}

static const char *const keys[] = {"shared.frames",         "profiles.*.samples",
                                   "profiles.*.weights",    "profiles.*.events",
                                   "profiles.*.startValue", NULL};

const struct reader speedscope_reader = {
    .name = "speedscope",
    .description = "speedscope JSON, as from py-spy, rbspy, pyinstrument and dotnet-trace",
    .json_keys = keys,
    .read = read_speedscope,
};
