// The raw format of Firefox's own profiler: weighs the samples of a parsed document.
#include "base/time_units.h"
#include "read/gecko/stacks.h"
#include "read/reader.h"

#include <math.h>

enum { WEIGHT_SAMPLES, WEIGHT_WALL, WEIGHT_CPU };

struct weighing {
    struct input *in;
    struct builder *builder;
    struct gecko_meta outermost; // borrows its categories
    struct mozilla_markers *markers;
};

// A child process takes what it does not say itself from the outermost one.
static struct gecko_meta complete_meta(const struct weighing *weighing, struct gecko_meta meta) {
    const struct gecko_meta *outermost = &weighing->outermost;
    if (!meta.categories.len) {
        meta.categories = outermost->categories;
        meta.default_category = outermost->default_category;
    }
    if (!meta.default_category)
        meta.default_category = builder_string(weighing->builder, text_of("Other"));
    meta.interval = fmax(isnan(meta.interval) ? outermost->interval : meta.interval, 0);
    meta.is_traced |= outermost->is_traced;
    meta.cpu_unit = meta.cpu_unit > 0 ? meta.cpu_unit : outermost->cpu_unit;
    return meta;
}

static bool has_cpu_times(const struct weighing *weighing, const struct gecko_document *document) {
    VECTOR_EACH (process, &document->processes) {
        const struct gecko_meta meta = complete_meta(weighing, process->meta);
        for (size_t i = 0; meta.cpu_unit > 0 && i < process->threads.len; i++) {
            const struct gecko_table *samples = &process->threads.items[i].samples;
            for (size_t row = 0; row < samples->row_ends.len; row++)
                if (!isnan(gecko_cell(samples, row, COLUMN_CPU)))
                    return true;
        }
    }
    return false;
}

static bool describe_file(struct weighing *weighing, const struct gecko_document *document) {
    static const struct weight_offer offers[] = {
        {"samples", UNIT_SAMPLES}, {"wall", UNIT_NANOSECONDS}, {"cpu", UNIT_NANOSECONDS}};
    for (size_t i = 0; i < document->processes.len && !weighing->outermost.present; i++)
        weighing->outermost = document->processes.items[i].meta;
    struct source *source = builder_source(weighing->builder);
    source->version = weighing->outermost.version;
    source->product = weighing->outermost.product;
    source->interval = round(fmax(weighing->outermost.interval, 0) * NANOSECONDS_PER_MILLISECOND);
    bool has_cpu = has_cpu_times(weighing, document);
    if (!builder_offer_weights(weighing->builder, offers, COUNT_OF(offers) - !has_cpu,
                               WEIGHT_SAMPLES))
        return false;
    VECTOR_EACH (kept, &weighing->builder->kept) {
        builder_weight(weighing->builder, kept->column)->has_cpu |= has_cpu;
        if (weighing->outermost.is_traced && kept->offer == WEIGHT_SAMPLES)
            builder_warn_of(weighing->builder, kept->column, "traced-calls",
                            "was recorded with JavaScript tracing, so its samples count entries "
                            "and exits; for time, add --weight wall");
    }
    return true;
}

static double time_of(const struct gecko_table *table, size_t row) {
    return round(gecko_cell(table, row, COLUMN_TIME) * NANOSECONDS_PER_MILLISECOND);
}

// The sleep began `gap` before the sample that ends it.
static void add_sleep(struct builder *builder, const struct sample *next, double gap,
                      double asleep) {
    VECTOR_EACH (kept, &builder->kept) {
        if (kept->offer == WEIGHT_WALL)
            builder_add_waiting(builder, (struct sample){.column = kept->column,
                                                         .thread = next->thread,
                                                         .weight = asleep,
                                                         .time = next->time - gap,
                                                         .duration = asleep,
                                                         .has_time = true});
    }
}

// `gap` is NAN for a thread's first sample.
static void add_sample(struct builder *builder, struct sample sample, double gap, double interval) {
    struct mozilla_timing timing = {interval, interval, sample.cpu};
    double asleep = mozilla_time_asleep(timing, gap, true);
    if (asleep > 0)
        add_sleep(builder, &sample, gap, asleep);
    const double weights[] = {[WEIGHT_SAMPLES] = 1,
                              [WEIGHT_WALL] = isnan(gap) ? interval : fmax(gap - asleep, 0),
                              [WEIGHT_CPU] = sample.cpu};
    builder_add_weighed(builder, sample, weights);
}

// An event's stack lasts until the next event.
static double time_until_next(const struct gecko_table *table, size_t row) {
    double length =
        row + 1 < table->row_ends.len ? time_of(table, row + 1) - time_of(table, row) : 0;
    return isfinite(length) ? length : 0;
}

// Nanoseconds from a process's clock to the outermost one's.
static double shift_of(const struct weighing *weighing, const struct gecko_meta *meta) {
    double shift = meta->start_time - weighing->outermost.start_time;
    return isnan(shift) ? 0 : round(shift * NANOSECONDS_PER_MILLISECOND);
}

static bool add_samples(const struct weighing *weighing, struct gecko_stacks *stacks,
                        thread_id thread) {
    const struct gecko_table *table = &stacks->thread->samples;
    const struct gecko_meta *meta = stacks->meta;
    double shift = shift_of(weighing, meta);
    double interval = round(meta->interval * NANOSECONDS_PER_MILLISECOND);
    double latest = NAN;
    for (size_t row = 0; row < table->row_ends.len; row++) {
        double time = time_of(table, row);
        double cpu = gecko_cell(table, row, COLUMN_CPU);
        if (isinf(time) || isinf(cpu))
            return input_fail_at(weighing->in, table->offset,
                                 "sample %zu has a time or CPU delta that is not a number", row);
        struct sample sample = {.thread = thread,
                                .count = 1,
                                .time = time + shift,
                                .has_time = !isnan(time),
                                .cpu = isnan(cpu) ? 0 : cpu * meta->cpu_unit};
        if (!gecko_stacks_of_sample(stacks, row, &sample.stack))
            return false;
        // The first sample has nothing to measure its CPU use from.
        if (cpu > 0 || (cpu == 0 && row > 0))
            sample.state = cpu > 0 ? CPU_RUNNING : CPU_WAITING;
        bool is_event = meta->is_traced && isnan(cpu);
        add_sample(weighing->builder, sample,
                   is_event ? time_until_next(table, row) : time - latest, interval);
        latest = fmax(latest, time);
    }
    return true;
}

static bool add_process(const struct weighing *weighing, struct gecko_process *process) {
    const struct gecko_meta meta = complete_meta(weighing, process->meta);
    SCOPED(gecko_locator_free)
    struct gecko_locator locator = {.builder = weighing->builder, .process = process};
    gecko_locator_begin(&locator);
    VECTOR_EACH (thread, &process->threads) {
        SCOPED(gecko_stacks_free)
        struct gecko_stacks stacks = {
            .in = weighing->in, .locator = &locator, .meta = &meta, .thread = thread};
        struct thread identity = thread->identity;
        identity.process = identity.process ? identity.process : thread->process_type;
        struct marker_rows markers = gecko_marker_rows(weighing->builder, thread);
        markers.thread = builder_thread(weighing->builder, identity);
        markers.interval = meta.interval;
        markers.shift = shift_of(weighing, &meta);
        if (!gecko_stacks_begin(&stacks) || !add_samples(weighing, &stacks, markers.thread))
            return false;
        mozilla_add_markers(weighing->builder, &markers, weighing->markers);
        gecko_thread_free(thread);
    }
    gecko_add_counters(weighing->builder, process, shift_of(weighing, &meta));
    return true;
}

static bool read_gecko(struct input *in, struct builder *builder) {
    SCOPED(gecko_document_free) struct gecko_document document = {0};
    SCOPED(mozilla_markers_free) struct mozilla_markers markers = {0};
    struct weighing weighing = {.in = in, .builder = builder, .markers = &markers};
    if (!gecko_parse(&document, in, builder) || !describe_file(&weighing, &document))
        return false;
    bool any_thread = false;
    VECTOR_EACH (process, &document.processes) {
        any_thread = any_thread || process->threads.len;
        if (!add_process(&weighing, process))
            return false;
    }
    mozilla_finish_markers(builder, &markers, weighing.outermost.profiling_start,
                           weighing.outermost.profiling_end, weighing.outermost.interval);
    return any_thread || weighing.outermost.present ||
           input_fail(in, "'meta' and 'threads' are missing");
}

static const char *const keys[] = {"threads.*.samples.schema",
                                   "threads.*.samples.data",
                                   "threads.*.frameTable.schema",
                                   "threads.*.frameTable.data",
                                   "processes.*.threads",
                                   "profile.threads",
                                   NULL};

const struct reader gecko_reader = {
    .name = "gecko",
    .description = "raw Gecko JSON, as from Firefox itself",
    .json_keys = keys,
    .read = read_gecko,
};
