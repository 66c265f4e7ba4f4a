#include "read/perf_data/weights.h"

#include "read/perf_event_name.h"

static const size_t NO_EVENT = SIZE_MAX;
enum { EVENTS_LISTED_MAX = 5 };

void weights_free(struct weights *weights) {
    if (weights->queue.builder)
        stack_queue_finish(&weights->queue);
    VECTOR_EACH (weight, &weights->kept) {
        vector_free(&weight->held);
    }
    vector_free(&weights->kept);
    vector_free(&weights->samples_of_thread);
    switches_free(&weights->switches);
}

static const char *name_of(const struct weights *weights, const struct event *event) {
    return profile_string(weights->recording->builder->profile, event->name);
}

static enum unit unit_of(const struct event *event) {
    bool is_time = event && (event->kind == EVENT_CLOCK || event->kind == EVENT_OFF_CPU);
    return is_time ? UNIT_NANOSECONDS : UNIT_COUNT;
}

static const char *family_name_of(const struct weights *weights, const struct event *event) {
    return profile_string(weights->recording->builder->profile,
                          event->family_name ? event->family_name : event->name);
}

static size_t find_by_full_name(const struct weights *weights, const char *wanted) {
    const struct events *events = &weights->recording->events;
    for (size_t i = 0; i < events->list.len; i++) {
        const struct event *event = &events->list.items[i];
        if (event->kind != EVENT_DUMMY && strcmp(name_of(weights, event), wanted) == 0)
            return i;
    }
    return NO_EVENT;
}

// A name without the kind of core, or also without modifiers, must fit just one family.
static size_t find_by_short_name(const struct weights *weights, const char *wanted) {
    const struct events *events = &weights->recording->events;
    size_t found = NO_EVENT, matches = 0;
    for (size_t i = 0; i < events->list.len; i++) {
        const struct event *event = &events->list.items[i];
        const char *name = family_name_of(weights, event);
        if (event->kind == EVENT_DUMMY || event->family != i)
            continue;
        if (strcmp(name, wanted) == 0)
            return i;
        if (text_is(perf_event_without_modifiers(name), wanted)) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : NO_EVENT;
}

static bool may_be_default(const struct event *event, bool clocks_only) {
    return clocks_only ? event->kind == EVENT_CLOCK : event->kind != EVENT_DUMMY;
}

static size_t first_event(const struct events *events, bool clocks_only, bool with_samples) {
    for (size_t i = 0; i < events->list.len; i++) {
        const struct event *event = &events->list.items[i];
        if (may_be_default(event, clocks_only) && (event->samples || !with_samples))
            return i;
    }
    return NO_EVENT;
}

static bool offer_weights(const struct weights *weights) {
    struct builder *builder = weights->recording->builder;
    const struct events *events = &weights->recording->events;
    size_t own = first_event(events, false, true);
    if (own == NO_EVENT)
        own = first_event(events, false, false);
    SCOPED(vector_free) VECTOR(struct weight_offer) offers = {0};
    enum unit own_unit = unit_of(own == NO_EVENT ? NULL : &events->list.items[own]);
    VECTOR_PUSH(&offers, (struct weight_offer){"period", own_unit});
    VECTOR_PUSH(&offers, (struct weight_offer){"samples", UNIT_SAMPLES});
    if (first_event(events, true, false) != NO_EVENT)
        VECTOR_PUSH(&offers, (struct weight_offer){"cpu", UNIT_NANOSECONDS});
    for (size_t i = 0; i < events->list.len; i++) {
        const struct event *event = &events->list.items[i];
        bool is_named = weights->kept.items[0].by_name && i == weights->kept.items[0].best;
        if (is_named)
            VECTOR_PUSH(&offers, (struct weight_offer){builder->options->weight, unit_of(event)});
        bool is_repeat = is_named && (weights->kept.items[0].one_core || !event->family_name);
        if (event->kind != EVENT_DUMMY && !is_repeat)
            VECTOR_PUSH(&offers, (struct weight_offer){name_of(weights, event), unit_of(event)});
    }
    for (size_t i = 0; i < SWITCH_WEIGHTS && switches_are_usable(&weights->switches); i++)
        VECTOR_PUSH(&offers, switch_weights[i]);
    if (!builder_offer_weights(builder, offers.items, offers.len, 0))
        return false;
    VECTOR_EACH (event, &events->list) {
        if (event->samples) {
            builder_note_data(builder, name_of(weights, event));
            builder_note_data(builder, "samples");
        }
    }
    return true;
}

// False if the recording has no such weight, which then counts the samples of the file's own.
static bool keep(struct weights *weights, weight_id column, const char *name) {
    const struct events *events = &weights->recording->events;
    struct event_weight weight = {.column = column, .chosen = NO_EVENT};
    weight.by_count = strcmp(name, "samples") == 0;
    weight.clocks_only = strcmp(name, "cpu") == 0 && first_event(events, true, false) != NO_EVENT;
    weight.best = first_event(events, weight.clocks_only, false);
    bool known = weight.by_count || weight.clocks_only || strcmp(name, "period") == 0;
    size_t named = known ? NO_EVENT : find_by_full_name(weights, name);
    weight.one_core = named != NO_EVENT && events->list.items[named].family_name;
    if (!known && named == NO_EVENT)
        named = find_by_short_name(weights, name);
    weight.by_name = named != NO_EVENT;
    if (weight.by_name)
        weight.best = weight.chosen = named;
    weight.by_count |= !known && !weight.by_name;
    VECTOR_PUSH(&weights->kept, weight);
    return known || weight.by_name;
}

static void keep_other(struct weights *weights, const char *name, const char *default_name) {
    struct builder *builder = weights->recording->builder;
    weight_id column = strcmp(name, default_name) != 0 ? builder_other_weight(builder, name) : 0;
    VECTOR_EACH (known, &weights->kept) {
        if (known->column == column)
            return;
    }
    if (!keep(weights, column, name))
        weights->kept.len--;
}

// The default then counts no event.
static bool default_is_of_switches(const struct weights *weights) {
    return weights->has_switches && switches_are_asked_for(weights->recording->builder);
}

bool weights_begin(struct weights *weights) {
    if (LIKELY(weights->kept.len))
        return true;
    const struct read_options *options = weights->recording->builder->options;
    const char *name = options->weight ? options->weight : "period";
    events_find_families(&weights->recording->events,
                         &weights->recording->builder->profile->strings);
    weights->has_switches = events_find_switches(&weights->recording->events,
                                                 &weights->recording->builder->profile->strings);
    VECTOR_EACH (event, &weights->recording->events.list) {
        weights->switches.has_records |= event->has_switches;
    }
    if (default_is_of_switches(weights)) {
        VECTOR_PUSH(&weights->kept,
                    (struct event_weight){.by_name = true, .best = NO_EVENT, .chosen = NO_EVENT});
    } else if (!keep(weights, 0, name)) {
        if (!options->weight_may_fall_back)
            return offer_weights(weights);
        name = "samples";
    }
    keep_other(weights, "period", name);
    keep_other(weights, "samples", name);
    keep_other(weights, "cpu", name);
    VECTOR_EACH (event, &weights->recording->events.list) {
        keep_other(weights, name_of(weights, event), name);
    }
    return true;
}

// The index that stands for the event in the weight's `best` and `chosen`.
static size_t index_in(const struct weights *weights, const struct event_weight *weight,
                       const struct event *event) {
    return weight->one_core ? (size_t)(event - weights->recording->events.list.items)
                            : event->family;
}

bool weights_admit(struct weights *weights, struct event *event, uint64_t period) {
    event->samples++;
    bool admitted = false;
    VECTOR_EACH (weight, &weights->kept) {
        size_t index = index_in(weights, weight, event);
        if (index < weight->chosen && !weight->by_name &&
            may_be_default(event, weight->clocks_only)) {
            weight->chosen = index;
            weight->held.len = 0;
            weight->faults = (struct chain_faults){0};
            weight->is_due = false;
            if (!weight->column)
                weights->samples_of_thread.len = 0;
        }
        if (index != weight->chosen)
            continue;
        weight->period = weight->is_due ? weight->period + period : period;
        admitted = weight->is_due = true;
    }
    return admitted;
}

static ALWAYS_INLINE void deliver(struct weights *weights, struct sample sample,
                                  const struct found_stack *found) {
    if (!weights->queue.builder) // its other thread reads this
        weights->queue.builder = weights->recording->builder;
    const u32_vector *path = &found->path;
    if (found->key)
        stack_queue_teach(&weights->queue, found->key, known_chain_of(found->facts, 0));
    sample.stack = found->stack;
    u32_vector *frames = stack_queue_frames(&weights->queue);
    VECTOR_RESERVE(frames, frames->len + path->len);
    for (size_t level = path->len; level-- > 0;)
        frames->items[frames->len++] = path->items[level];
    stack_queue_add(&weights->queue, sample);
}

// The queue must be paused.
static stack_id stack_of(struct weights *weights, const struct found_stack *found) {
    const u32_vector *path = &found->path;
    stack_id stack = found->stack;
    for (size_t level = path->len; level-- > 0;)
        stack = builder_stack(weights->recording->builder, stack, path->items[level]);
    return stack;
}

static void hold(struct weights *weights, struct event_weight *weight, struct sample sample,
                 const struct found_stack *found) {
    stack_queue_pause(&weights->queue);
    sample.stack = stack_of(weights, found);
    VECTOR_PUSH(&weight->held, sample);
}

static void count_sample_of(struct weights *weights, thread_id thread) {
    VECTOR_EXTEND(&weights->samples_of_thread, (size_t)thread + 1);
    weights->samples_of_thread.items[thread]++;
}

void weights_note_switch(struct weights *weights, struct switch_news news,
                         const struct found_stack *found) {
    if (switches_are_kept(&weights->switches)) // else it adds no stack
        stack_queue_pause(&weights->queue);
    news.stack = found ? stack_of(weights, found) : 0;
    if (default_is_of_switches(weights) && news.thread)
        count_sample_of(weights, news.thread);
    switches_note(&weights->switches, news, found ? found->facts : (struct chain_facts){0});
}

static ALWAYS_INLINE struct sample
weigh(const struct weights *weights, const struct event_weight *weight, const struct sample *row) {
    struct sample sample = {.thread = row->thread, .time = row->time, .has_time = row->has_time};
    enum event_kind kind = weights->recording->events.list.items[weight->chosen].kind;
    sample.column = weight->column;
    sample.weight = weight->by_count ? 1 : (double)weight->period;
    sample.count = 1;
    sample.cpu = kind == EVENT_CLOCK ? (double)weight->period : 0;
    sample.state = kind == EVENT_OFF_CPU ? CPU_WAITING
                   : kind == EVENT_TRACE ? CPU_UNKNOWN
                                         : CPU_RUNNING;
    return sample;
}

void weights_add(struct weights *weights, const struct sample *sample,
                 const struct found_stack *found) {
    if (weights->kept.items[0].is_due)
        count_sample_of(weights, sample->thread);
    bool queued = false;
    VECTOR_EACH (weight, &weights->kept) {
        if (!weight->is_due)
            continue;
        weight->is_due = false;
        chain_faults_add(&weight->faults, found->facts);
        if (weight->chosen != weight->best)
            hold(weights, weight, weigh(weights, weight, sample), found);
        else if (queued)
            stack_queue_repeat(&weights->queue, weigh(weights, weight, sample));
        else
            deliver(weights, weigh(weights, weight, sample), found);
        queued = queued || weight->chosen == weight->best;
    }
}

// The command that perf ran is often only a shell or `sleep`, so the samples decide.
static string_id busiest_process(const struct weights *weights) {
    const struct profile *profile = weights->recording->builder->profile;
    OWNED uint64_t *samples = NEW_ZEROED(uint64_t, string_pool_count(&profile->strings));
    string_id busiest = 0;
    for (size_t id = 0; id < weights->samples_of_thread.len; id++) {
        string_id process = profile->threads.items[id].process;
        if (!process || text_is(profile_text(profile, process), "swapper"))
            continue;
        samples[process] += weights->samples_of_thread.items[id];
        busiest = samples[process] > samples[busiest] ? process : busiest;
    }
    return busiest;
}

static void warn_of_other_events(const struct weights *weights, weight_id column,
                                 const struct event *shown) {
    LOCAL_BUFFER(others);
    size_t count = 0;
    VECTOR_EACH (event, &weights->recording->events.list) {
        if (event->family != shown->family && event->samples && ++count <= EVENTS_LISTED_MAX)
            buffer_printf(&others, "%s%s (%" PRIu64 " samples)", others.len ? ", " : "",
                          name_of(weights, event), event->samples);
    }
    if (count > EVENTS_LISTED_MAX)
        buffer_printf(&others, " and %zu more", count - EVENTS_LISTED_MAX);
    if (count)
        builder_warn_of(weights->recording->builder, column, "other-events",
                        "only the event %s is counted, not %s; choose one with --weight EVENT",
                        family_name_of(weights, shown), buffer_string(&others));
}

static void describe(const struct weights *weights, const struct event *shown, bool has_samples) {
    struct builder *builder = weights->recording->builder;
    builder_source(builder)->interval = shown->interval;
    builder_source(builder)->product = busiest_process(weights);
    if (event_has_callers(shown))
        builder->profile->unwound = true;
    else if (has_samples)
        builder_warn(builder, "no-call-chains",
                     "has no call chains, so callers are unknown and a total holds little more "
                     "than self; record with 'perf record -g' or '--call-graph dwarf'");
}

static void describe_switches(const struct weights *weights) {
    struct builder *builder = weights->recording->builder;
    builder_source(builder)->product = busiest_process(weights);
    VECTOR_EACH (event, &weights->recording->events.list) {
        builder->profile->unwound |= event->switch_kind && event_has_callers(event);
        if (event->switch_kind == SWITCH_CLOCK || event->switch_kind == SWITCH_CYCLES)
            builder_source(builder)->interval = event->interval;
    }
}

static struct file_clock clock_of_own_weight(const struct events *events) {
    size_t own = first_event(events, false, true);
    struct file_clock clock = {0};
    VECTOR_EACH (event, &events->list) {
        if (!event->times.is_set || own == NO_EVENT ||
            event->family != events->list.items[own].family)
            continue;
        file_clock_note(&clock, event->times.first);
        file_clock_note(&clock, event->times.last);
    }
    return clock;
}

bool weights_finish(struct weights *weights, uint64_t end) {
    stack_queue_pause(&weights->queue);
    if (!weights_begin(weights) || !offer_weights(weights))
        return false;
    struct builder *builder = weights->recording->builder;
    if (weights->queue.builder)
        stack_queue_finish(&weights->queue);
    weights->queue = (struct stack_queue){0};
    switches_finish(&weights->switches, end);
    if (default_is_of_switches(weights))
        describe_switches(weights);
    VECTOR_EACH (weight, &weights->kept) {
        VECTOR_EACH (sample, &weight->held) {
            builder_add(builder, sample);
        }
        size_t index = weight->chosen == NO_EVENT ? weight->best : weight->chosen;
        if (index == NO_EVENT)
            continue;
        const struct event *event = &weights->recording->events.list.items[index];
        builder_weight(builder, weight->column)->event =
            event->family_name ? event->family_name : event->name;
        builder_weight(builder, weight->column)->has_cpu |=
            event->kind == EVENT_CLOCK && event->samples;
        // The kernel adjusts the period of cycles to keep to a frequency in running time.
        if (event->switch_kind == SWITCH_CLOCK || event->switch_kind == SWITCH_CYCLES)
            builder_part(builder, weight->column)->cpu_per_sample = event->interval;
        if (!weight->column)
            describe(weights, event, weight->faults.samples);
        chain_faults_warn(&weight->faults, builder, weight->column, event->chain_limit);
        if (!weight->by_name)
            warn_of_other_events(weights, weight->column, event);
    }
    builder_set_clock(builder, clock_of_own_weight(&weights->recording->events));
    return true;
}
