// Linux perf's own file. Data flows one way: layout.c finds the records, records.c cuts them apart,
// queue.c sorts them by time, and machine.c and samples.c replay them.
#include "read/perf_data/queue.h"
#include "read/perf_data/records.h"
#include "read/perf_data/samples.h"
#include "read/reader.h"

struct reading {
    struct recording recording;
    struct layout layout;
    struct records records;
    struct queue queue;
    struct machine machine;
    struct samples samples;
    // The kernel reports losses as they happen, and perf adds the same ones up again at the end.
    double lost_records, lost_samples;
};

static bool replay(struct reading *reading, const struct record *record) {
    if (record->type == RECORD_SAMPLE || record->type == RECORD_DEFERRED_CHAIN)
        return samples_apply(&reading->samples, record);
    bool is_switch = record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE ||
                     record->type == RECORD_EXIT;
    return (is_switch || machine_apply(&reading->machine, record)) &&
           samples_follow(&reading->samples, record);
}

static bool replay_due(struct reading *reading) {
    for (struct record record; queue_pop(&reading->queue, &record);)
        if (!replay(reading, &record))
            return false;
    return true;
}

// Returns the record's time, or 0.
static uint64_t note_time(struct reading *reading, const struct record *record) {
    const struct event *event = events_owner(&reading->recording.events, record);
    if (record->type == RECORD_SAMPLE && (record->misc & MISC_MODE) == MODE_KERNEL &&
        event == reading->recording.events.list.items)
        frames_expect_kernel(&reading->samples.stacks.frames);
    uint64_t time = event ? event_record_time(event, record) : 0;
    if (time < (uint64_t)INT64_MAX) // else it is a sum of waits, made when the recording ended
        reading->samples.end = MAX(reading->samples.end, time);
    return time;
}

static bool replay_in_turn(struct reading *reading, const struct record *record) {
    uint64_t time = note_time(reading, record);
    if (!time)
        return replay(reading, record);
    queue_push(&reading->queue, record, time);
    return !queue_is_full(&reading->queue) || replay_due(reading);
}

static void count_lost(struct reading *reading, const struct record *record) {
    struct cursor body = record->body;
    if (record->type == RECORD_LOST) {
        cursor_u64(&body); // the event
        reading->lost_records += (double)cursor_u64(&body);
    } else if (!(record->misc & MISC_LOST_BY_FILTER)) {
        reading->lost_samples += (double)cursor_u64(&body);
    }
}

static bool take_record(struct reading *reading, const struct record *record) {
    switch (record->type) {
    case RECORD_SAMPLE:
    case RECORD_DEFERRED_CHAIN:
    case RECORD_MMAP:
    case RECORD_MMAP2:
    case RECORD_KSYMBOL:
    case RECORD_COMM:
    case RECORD_FORK:
        return replay_in_turn(reading, record);
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
    case RECORD_EXIT:
        if (reading->samples.keeps_switches)
            return replay_in_turn(reading, record);
        note_time(reading, record);
        return true;
    case RECORD_FINISHED_ROUND:
        queue_end_round(&reading->queue);
        return replay_due(reading);
    case RECORD_ATTR:
    case RECORD_BUILD_ID:
    case RECORD_EVENT_UPDATE:
    case RECORD_FEATURE:
        return recording_read_record(&reading->recording, record);
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        count_lost(reading, record);
        return true;
    default: // topology and the like say nothing about stacks
        return true;
    }
}

static void warn_of_cut(const struct reading *reading) {
    struct builder *builder = reading->recording.builder;
    const struct layout *layout = &reading->layout;
    if (input_cut_cause(reading->recording.in))
        return; // load.c says so
    if (layout->unfinished)
        builder_warn(builder, "cut-short",
                     "perf did not finish this file, so its last samples and its build ids are "
                     "missing; stop perf with Ctrl-C or SIGTERM, not SIGKILL");
    else if (reading->records.cut_short)
        builder_warn(builder, "cut-short",
                     "the records are cut off after %" PRIu64 " bytes; it was read that far",
                     input_offset(layout->records) + input_available(layout->records));
    else if (layout->lacks_features)
        builder_warn(builder, "cut-short",
                     "the file is cut off after its last record, so build ids and event names may "
                     "be missing");
}

static void warn_of_gaps(const struct reading *reading) {
    struct builder *builder = reading->recording.builder;
    double lost = MAX(reading->lost_records, reading->lost_samples);
    if (lost > 0)
        builder_warn(builder, "lost-samples",
                     "%.0f samples (%.1f%%) were lost while recording; record with a lower -F or a "
                     "larger -m",
                     lost, 100 * lost / (lost + (double)reading->samples.seen));
    if (reading->records.aux_trace_bytes)
        builder_warn(builder, "hardware-trace",
                     "%" PRIu64 " bytes of hardware trace were left out; turn them into samples "
                     "with 'perf inject --itrace'",
                     reading->records.aux_trace_bytes);
    if (reading->queue.late_records)
        builder_warn(builder, "out-of-order",
                     "%" PRIu64 " changes to tasks and mappings came too late to be put in order, "
                     "so some samples may be misplaced; record with a smaller -m",
                     reading->queue.late_records);
}

static bool read_all(struct reading *reading) {
    struct recording *recording = &reading->recording;
    if (!layout_read(&reading->layout, recording))
        return false;
    reading->queue.big_endian = recording->big_endian;
    reading->records = (struct records){.layout = &reading->layout,
                                        .big_endian = recording->big_endian,
                                        .limit = recording->in->options->limits.input_bytes};
    for (struct record record; records_next(&reading->records, &record);)
        if (!take_record(reading, &record))
            return false;
    if (error_is_set(recording->in->err))
        return false;
    if (!recording->events.list.len)
        return input_fail(recording->in, "the recording describes no event");
    queue_end(&reading->queue);
    if (!replay_due(reading))
        return false;
    warn_of_cut(reading);
    warn_of_gaps(reading);
    return samples_finish(&reading->samples);
}

static bool read_perf_data(struct input *in, struct builder *builder) {
    struct reading reading = {.recording = {.builder = builder, .in = in}};
    reading.machine.recording = &reading.recording;
    builder_source(builder)->producer = builder_string(builder, text_of("perf"));
    samples_init(&reading.samples, &reading.machine);
    bool read = read_all(&reading);
    samples_free(&reading.samples);
    machine_free(&reading.machine);
    queue_free(&reading.queue);
    records_free(&reading.records);
    layout_free(&reading.layout);
    recording_free(&reading.recording);
    return read;
}

static bool sniff_perf_data(struct text head, bool whole) {
    (void)whole;
    return text_starts_with(head, "PERFILE2") || text_starts_with(head, "2ELIFREP") ||
           text_starts_with(head, "PERFFILE");
}

const struct reader perf_data_reader = {
    .name = "perf-data",
    .description = "Linux perf's perf.data",
    .sniff = sniff_perf_data,
    .read = read_perf_data,
};
