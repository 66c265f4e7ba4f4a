#include "read/perf_data/samples.h"

#include "read/perf_data/waits.h"

// Stands before the body of each record that is deferred.
struct deferred_header {
    uint32_t event;
    uint16_t misc, len;
};

void samples_init(struct samples *samples, struct machine *machine) {
    *samples = (struct samples){.machine = machine,
                                .weights = {.recording = machine->recording,
                                            .switches.builder = machine->recording->builder}};
    stacks_init(&samples->stacks, machine);
    samples->weights.queue.known = &samples->stacks.known;
    samples->keeps_switches = switches_are_kept(&samples->weights.switches);
    samples->weights.queue.adds_aside = !samples->keeps_switches; // which add samples of their own
}

void samples_free(struct samples *samples) {
    weights_free(&samples->weights); // first, since its queue teaches the stacks
    stacks_free(&samples->stacks);
    vector_free(&samples->counter_values);
    id_map_free(&samples->counter_of_id);
    VECTOR_EACH (records, &samples->deferred) {
        buffer_free(records);
    }
    vector_free(&samples->deferred);
    id_map_free(&samples->deferred_of_tid);
}

static void find_path(struct samples *samples, const struct perf_sample *sample,
                      const struct cursor *user_chain) {
    if (weights_are_empty(&samples->weights))
        stack_dumps_forget_counts(&samples->stacks.dumps);
    stacks_find_path(&samples->stacks, sample, user_chain);
}

// perf sums up waits when recording ends, and gives them times far in the future.
static bool has_time(const struct perf_sample *sample) {
    return sample->event->fields & FIELD_TIME && sample->time < (uint64_t)INT64_MAX;
}

static void add(struct samples *samples, const struct perf_sample *sample,
                const struct cursor *user_chain) {
    struct sample row = {.thread = machine_thread(samples->machine, sample->pid, sample->tid),
                         .time = (double)sample->time,
                         .has_time = has_time(sample)};
    find_path(samples, sample, user_chain);
    weights_add(&samples->weights, &row, &samples->stacks.found);
}

static uint64_t counter_growth(struct samples *samples, const struct perf_sample *sample,
                               struct counter counter) {
    uint64_t key = sample->event->inherited ? hash_pair(counter.id, sample->tid) : counter.id;
    uint32_t *number = id_map_at(&samples->counter_of_id, key);
    if (!*number) {
        VECTOR_PUSH(&samples->counter_values, 0);
        *number = (uint32_t)samples->counter_values.len;
    }
    uint64_t *last = &samples->counter_values.items[*number - 1];
    uint64_t growth = counter.value >= *last ? counter.value - *last : counter.value;
    *last = counter.value;
    return growth;
}

static bool admit_for(struct samples *samples, struct event *event,
                      const struct perf_sample *sample, uint64_t period) {
    if (has_time(sample))
        file_clock_note(&event->times, (double)sample->time);
    return weights_admit(&samples->weights, event, period);
}

// A sample that reads counters stands for one sample of each, weighing what it counted meanwhile.
static bool admit(struct samples *samples, struct event *event, const struct perf_sample *sample) {
    struct cursor counters = sample->counters;
    if (LIKELY(!cursor_left(&counters) || !(event->read_fields & READ_ID)))
        return admit_for(samples, event, sample, sample->period);
    bool admitted = false;
    while (cursor_left(&counters)) {
        struct counter counter = event_take_counter(event, &counters);
        struct event *member = events_find(&samples->machine->recording->events, counter.id);
        uint64_t growth = member ? counter_growth(samples, sample, counter) : 0;
        samples->without_event += !member;
        admitted |= growth && admit_for(samples, member, sample, growth);
    }
    return admitted;
}

static void follow_sample(struct samples *samples, const struct perf_sample *sample,
                          const struct cursor *user_chain, bool has_path) {
    const struct switches *switches = &samples->weights.switches;
    struct switch_news news = waits_news_of_sample(sample);
    if (!switches_want(switches, news.kind))
        return;
    bool needs_stack = switches_want_stack(switches, news.kind);
    if (needs_stack && !has_path)
        find_path(samples, sample, user_chain);
    news.thread = switches_are_kept(switches)
                      ? machine_thread(samples->machine, sample->pid, sample->tid)
                      : 0;
    weights_note_switch(&samples->weights, news, needs_stack ? &samples->stacks.found : NULL);
}

static void weigh(struct samples *samples, struct event *event, const struct perf_sample *sample,
                  const struct cursor *user_chain) {
    stacks_prepare(&samples->stacks, sample, user_chain);
    bool admitted = admit(samples, event, sample);
    if (admitted)
        add(samples, sample, user_chain);
    if (samples->weights.has_switches &&
        (samples->keeps_switches || event->switch_kind >= SWITCH_STACK))
        follow_sample(samples, sample, user_chain, admitted);
}

bool samples_follow(struct samples *samples, const struct record *record) {
    struct weights *weights = &samples->weights;
    if (!switches_want(&weights->switches, waits_kind_of_record(record)))
        return true;
    const struct event *event = events_owner(&samples->machine->recording->events, record);
    // In a pipe, forks can come before the events have their names.
    if (!event || (record->type == RECORD_FORK && !weights->has_switches))
        return true;
    if (!weights_begin(weights))
        return false;
    uint32_t pid;
    struct switch_news news = waits_news_of_record(event, record, &pid);
    if (!weights->has_switches || !news.time)
        return true;
    if (news.kind == SWITCH_OUT || news.kind == SWITCH_PREEMPT)
        news.thread = machine_thread(samples->machine, pid, news.tid);
    weights_note_switch(weights, news, NULL);
    return true;
}

static void defer(struct samples *samples, const struct perf_sample *sample,
                  const struct record *record) {
    uint32_t *number = id_map_at(&samples->deferred_of_tid, sample->tid);
    if (!*number) {
        VECTOR_PUSH(&samples->deferred, (struct buffer){0});
        *number = (uint32_t)samples->deferred.len;
    }
    const struct event *first = samples->machine->recording->events.list.items;
    struct deferred_header header = {(uint32_t)(sample->event - first), record->misc,
                                     (uint16_t)cursor_left(&record->body)};
    struct buffer *records = &samples->deferred.items[*number - 1];
    buffer_add(records, (struct text){(const char *)&header, sizeof header});
    buffer_add(records, (struct text){record->body.pos, header.len});
}

// Those with another cookie, whose own chain was lost, keep just their kernel frames.
static void release(struct samples *samples, struct buffer *records, uint64_t cookie,
                    const struct cursor *user_chain) {
    struct recording *recording = samples->machine->recording;
    for (size_t at = 0; at < records->len;) {
        struct deferred_header header;
        memcpy(&header, records->data + at, sizeof header);
        struct text body = {records->data + at + sizeof header, header.len};
        at += sizeof header + header.len;
        struct record record = {.misc = header.misc,
                                .body = cursor_over(body, recording->big_endian)};
        struct event *event = &recording->events.list.items[header.event];
        struct perf_sample sample;
        uint64_t awaited;
        event_parse_sample(event, &record, &sample);
        sample_is_deferred(&sample, &awaited);
        weigh(samples, event, &sample, awaited == cookie ? user_chain : NULL);
    }
    buffer_free(records);
}

static bool apply_deferred_chain(struct samples *samples, const struct event *event,
                                 const struct record *record) {
    struct cursor body = record->body;
    uint64_t cookie = cursor_u64(&body);
    struct text entries = cursor_take_items(&body, cursor_u64(&body), WORD_BYTES);
    struct cursor chain = cursor_over(entries, body.big_endian);
    if (body.overrun)
        return recording_refuse_record(samples->machine->recording, record);
    struct cursor ids = event_record_ids(event, record);
    cursor_u32(&ids); // the pid
    uint32_t number = id_map_get(&samples->deferred_of_tid, cursor_u32(&ids));
    if (number)
        release(samples, &samples->deferred.items[number - 1], cookie, &chain);
    return true;
}

bool samples_apply(struct samples *samples, const struct record *record) {
    struct recording *recording = samples->machine->recording;
    struct event *event = events_owner(&recording->events, record);
    if (record->type == RECORD_DEFERRED_CHAIN)
        return !event || apply_deferred_chain(samples, event, record);
    samples->seen++;
    if (!event) {
        samples->without_event++;
        return true;
    }
    struct perf_sample sample;
    uint64_t cookie;
    if (!event_parse_sample(event, record, &sample))
        return recording_refuse_record(recording, record);
    if (!weights_begin(&samples->weights))
        return false;
    samples->start = samples->start ? samples->start : sample.time;
    if (sample_is_deferred(&sample, &cookie))
        defer(samples, &sample, record);
    else
        weigh(samples, event, &sample, NULL);
    return true;
}

bool samples_finish(struct samples *samples) {
    VECTOR_EACH (records, &samples->deferred) {
        release(samples, records, 0, NULL);
    }
    if (!weights_finish(&samples->weights, samples->end))
        return false;
    if (samples->start && samples->end > samples->start)
        builder_source(samples->machine->recording->builder)->elapsed =
            (double)(samples->end - samples->start);
    if (samples->without_event)
        builder_warn(samples->machine->recording->builder, "skipped-samples",
                     "%" PRIu64 " samples belong to no event that the file describes, and were "
                     "left out; record again",
                     samples->without_event);
    stack_dumps_warn(&samples->stacks.dumps);
    return true;
}
