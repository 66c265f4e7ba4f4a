#include "read/firefox/samples.h"

#include "base/time_units.h"
#include "read/firefox/stack_sums.h"
#include "read/firefox/thinning.h"

// Old versions of samply wrote a step back of the CPU clock as an unsigned number: 584 years.
static const double WRAPPED_NANOSECONDS = 0x1p63;
// The nanoseconds that a program may fairly use between its launch and its first sample.
static const double STARTUP_CPU_MAX = 50e6;

// Goes through one table's rows in order.
struct walker {
    const struct stack_context *context;
    const struct firefox_table *table;
    enum table_name name;
    const u32_vector *stacks;
    weight_id column;
    thread_id thread;
    bool has_times;
    double milliseconds; // the running sum of timeDeltas
    size_t wrapped_deltas;
    double latest;          // the highest time so far
    struct thinner thinner; // logs the samples that are summed, if they have times
};

// Up to COLUMN_SPAN rows of the table.
struct span {
    size_t first, len;
    size_t rows[COLUMN_SPAN];
    double stacks[COLUMN_SPAN], weights[COLUMN_SPAN], deltas[COLUMN_SPAN], times[COLUMN_SPAN];
    struct sample samples[COLUMN_SPAN];
};

static double cell(const struct walker *walker, enum column_name column, size_t row) {
    return column_get(&walker->table->columns[column], row);
}

static struct mozilla_timing timing_of(const struct walker *walker, double samples, double cpu) {
    double interval = walker->context->meta->interval * NANOSECONDS_PER_MILLISECOND;
    return (struct mozilla_timing){interval, round(samples * interval), cpu};
}

// On macOS, samply's first delta is all that the thread has used since it began.
static double mend_first_delta(const struct walker *walker, double delta, double samples) {
    const struct firefox_meta *meta = walker->context->meta;
    struct mozilla_timing first = timing_of(walker, fmax(samples, 1), delta * meta->cpu_unit);
    if (!meta->from_samply || meta->from_other_tool || !(first.interval > 0) ||
        !(first.cpu > 2 * first.nominal + STARTUP_CPU_MAX && first.cpu < WRAPPED_NANOSECONDS))
        return delta;
    builder_warn(walker->context->builder, "before-recording",
                 "some threads' first samples hold CPU time from before the recording, which was "
                 "left out");
    return first.nominal / meta->cpu_unit;
}

static void mend_deltas(const struct walker *walker, struct span *span, size_t len) {
    double most = walker->context->meta->cpu_max;
    // A period below a microsecond is stored as 0, which does not mean that the thread slept.
    for (size_t i = 0; most > 0 && i < len; i++)
        span->deltas[i] = span->deltas[i] > 0 ? fmin(span->deltas[i], most) : (double)NAN;
    if (!span->first)
        span->deltas[0] = mend_first_delta(walker, span->deltas[0], span->weights[0]);
}

// In milliseconds. A row without a time has that of the one before.
static void load_times(struct walker *walker, double *times, size_t first, size_t len) {
    const struct number_column *columns = walker->table->columns;
    bool absolute = columns[COL_TIME].len;
    double now = walker->milliseconds;
    column_get_span(&columns[absolute ? COL_TIME : COL_TIME_DELTAS], first, len, times);
    for (size_t i = 0; i < len; i++) {
        if (UNLIKELY(isnan(times[i])))
            times[i] = now;
        else if (!absolute)
            times[i] += now;
        now = times[i];
    }
    walker->milliseconds = now;
}

// Rows that `sums` takes are left out of the span.
static void load_span(struct walker *walker, struct span *span, struct stack_sums *sums) {
    const struct number_column *columns = walker->table->columns;
    size_t len = MIN(walker->table->len - span->first, COLUMN_SPAN);
    struct summed_span summed;
    stack_sums_add(sums, walker->table, span->first, len, &summed);
    if (walker->has_times) {
        load_times(walker, span->times, span->first, len);
        thinner_add(&walker->thinner, &summed, span->times);
    }
    span->len = summed.left;
    if (!span->len)
        return;
    column_get_span(&columns[COL_STACK], span->first, len, span->stacks);
    column_get_span(&columns[COL_WEIGHT], span->first, len, span->weights);
    column_get_span(&columns[COL_CPU], span->first, len, span->deltas);
    mend_deltas(walker, span, len);
    for (size_t i = 0; i < span->len; i++) {
        size_t place = summed.left_places[i];
        span->times[i] = rint(span->times[place] * NANOSECONDS_PER_MILLISECOND);
        span->rows[i] = span->first + place;
        span->stacks[i] = span->stacks[place];
        span->weights[i] = span->weights[place];
        span->deltas[i] = span->deltas[place];
    }
}

// Fills in the thread, stack and time of the span's samples.
static bool begin_samples(const struct walker *walker, struct span *span) {
    const double *cells = span->stacks;
    const stack_id *sources[COLUMN_SPAN]; // all are asked for before any is read
    for (size_t i = 0; i < span->len; i++) {
        static const stack_id none = 0;
        if (LIKELY(is_index(cells[i], walker->stacks->len)))
            sources[i] = &walker->stacks->items[(int64_t)cells[i]];
        else if (isnan(cells[i]))
            sources[i] = &none;
        else
            return firefox_fail_index(walker->context, walker->table, walker->name, COL_STACK,
                                      span->rows[i], walker->stacks->len);
        cache_prefetch(sources[i]);
    }
    for (size_t i = 0; i < span->len; i++)
        span->samples[i] = (struct sample){.column = walker->column,
                                           .thread = walker->thread,
                                           .stack = *sources[i],
                                           .time = span->times[i],
                                           .has_time = walker->has_times};
    return true;
}

// The gap since the thread's previous sample, less any sleep in it, which it adds to "[waiting]".
static double weigh_wall(struct walker *walker, const struct sample *sample, size_t row,
                         double samples) {
    struct mozilla_timing timing = timing_of(walker, samples, sample->cpu);
    double previous = walker->latest;
    walker->latest = row ? fmax(previous, sample->time) : sample->time;
    if (!row)
        return timing.nominal;
    double gap = fmax(sample->time - previous, 0);
    double asleep =
        mozilla_time_asleep(timing, gap, firefox_samples_sleepers(walker->context->meta));
    if (asleep > 0)
        builder_add_waiting(walker->context->builder, (struct sample){.column = walker->column,
                                                                      .thread = walker->thread,
                                                                      .weight = asleep,
                                                                      .time = previous,
                                                                      .duration = asleep,
                                                                      .has_time = true});
    return gap - asleep;
}

static void add_timed_samples(struct walker *walker, struct span *span, enum firefox_weight kind) {
    const struct firefox_meta *meta = walker->context->meta;
    bool counts_samples = walker->table->weight_type == WEIGHT_SAMPLES;
    if (!counts_samples) // such a row may be the sum of many
        builder_set_count_kind(walker->context->builder, walker->column, COUNT_ENTRIES);
    for (size_t i = 0; i < span->len; i++) {
        size_t row = span->rows[i];
        struct sample *sample = &span->samples[i];
        double weight = or_else(span->weights[i], 1);
        double samples = counts_samples ? weight : 1;
        double delta = span->deltas[i];
        if (UNLIKELY(delta * meta->cpu_unit >= WRAPPED_NANOSECONDS)) {
            walker->wrapped_deltas++;
            delta = NAN;
        }
        sample->cpu = or_else(delta, 0) * meta->cpu_unit;
        // A thread's first sample has no earlier one to measure from.
        sample->state = delta > 0 ? CPU_RUNNING : delta == 0 && row ? CPU_WAITING : CPU_UNKNOWN;
        sample->count = fabs(samples);
        if (kind == FIREFOX_SAMPLES) {
            sample->weight = samples;
        } else if (kind == FIREFOX_CPU || kind == FIREFOX_CYCLES) {
            sample->weight = kind == FIREFOX_CPU ? sample->cpu : or_else(delta, 0);
            sample->count = sample->weight != 0;
        } else if (kind == FIREFOX_WALL) {
            sample->weight = weigh_wall(walker, sample, row, samples);
        } else {
            sample->weight =
                kind == FIREFOX_TRACING ? round(weight * NANOSECONDS_PER_MILLISECOND) : weight;
        }
    }
    builder_add_all(walker->context->builder, span->samples, span->len);
}

// Its table has an entry for each stack, which pays only if there are about as many samples.
static struct stack_sums begin_sums(const struct walker *walker, enum firefox_weight kind) {
    struct stack_sums sums = {.stack_count = walker->stacks->len,
                              .has_cpu = walker->table->columns[COL_CPU].len};
    bool thins = walker->context->builder->options->times_may_be_thinned &&
                 walker->table->len >= 2 * (size_t)THINNED_ENTRIES;
    bool suits = walker->table->weight_type == WEIGHT_SAMPLES && (!walker->has_times || thins) &&
                 (kind == FIREFOX_SAMPLES ||
                  (kind == FIREFOX_CPU && sums.has_cpu && walker->context->meta->cpu_unit > 0 &&
                   !builder_keeps(walker->context->builder, KEEP_SQUARES)));
    double cpu_max = walker->context->meta->cpu_max;
    sums.cpu_max = cpu_max > 0 && cpu_max < INT32_MAX ? (int32_t)cpu_max : INT32_MAX;
    if (suits && walker->table->len >= sums.stack_count / 4)
        sums.entries = NEW_ZEROED(struct stack_sum, sums.stack_count);
    return sums;
}

static void begin_thinning(struct walker *walker, const struct stack_sums *sums,
                           enum firefox_weight kind) {
    size_t run_len = walker->table->len / THINNED_ENTRIES;
    walker->thinner =
        (struct thinner){.builder = walker->context->builder,
                         .stacks = walker->stacks->items,
                         .common = {.column = walker->column,
                                    .thread = walker->thread,
                                    .state = sums->has_cpu ? CPU_RUNNING : CPU_UNKNOWN},
                         .weighs_cpu = kind == FIREFOX_CPU,
                         .cpu_unit = walker->context->meta->cpu_unit,
                         .run_len = run_len,
                         .run_length = 2 * (double)run_len * walker->context->meta->interval,
                         .chance = id_pair(walker->thread, 0)};
    builder_weight(walker->context->builder, walker->column)->times_thinned = true;
}

static void add_sums(const struct walker *walker, const struct stack_sums *sums,
                     const u32_vector *order, enum firefox_weight kind, struct sample *batch) {
    enum { LOOK_AHEAD = 32 };
    for (size_t at = 0; sums->entries && at < sums->stack_count;) {
        size_t len = 0;
        for (; at < sums->stack_count && len < COLUMN_SPAN; at++) {
            size_t stack = order->len ? order->items[at] : at;
            if (at + LOOK_AHEAD < order->len) {
                cache_prefetch(&sums->entries[order->items[at + LOOK_AHEAD]]);
                cache_prefetch(&walker->stacks->items[order->items[at + LOOK_AHEAD]]);
            }
            struct stack_sum entry = sums->entries[stack];
            double cpu = entry.cpu * walker->context->meta->cpu_unit;
            batch[len] = (struct sample){.column = walker->column,
                                         .thread = walker->thread,
                                         .stack = walker->stacks->items[stack],
                                         .weight = kind == FIREFOX_CPU ? cpu : entry.samples,
                                         .count = entry.samples,
                                         .cpu = cpu,
                                         .state = sums->has_cpu ? CPU_RUNNING : CPU_UNKNOWN};
            len += entry.samples > 0;
        }
        builder_add_all(walker->context->builder, batch, len);
    }
}

// By row: whether a later row frees this allocation.
static bool *find_freed(const struct walker *walker) {
    bool *freed = NEW_ZEROED(bool, walker->table->len);
    SCOPED(id_map_free) struct id_map live = {0}; // by address: the row, counted from 1
    for (size_t row = 0; row < MIN(walker->table->len, UINT32_MAX); row++) {
        double address = cell(walker, COL_MEMORY_ADDRESS, row);
        uint32_t *allocation = id_map_at(&live, hash_bytes(&address, sizeof address));
        bool frees = cell(walker, COL_WEIGHT, row) < 0;
        if (frees && *allocation)
            freed[*allocation - 1] = true;
        *allocation = frees ? 0 : (uint32_t)row + 1;
    }
    return freed;
}

static void add_allocations(const struct walker *walker, struct span *span,
                            enum firefox_weight kind, const bool *freed) {
    for (size_t i = 0; i < span->len; i++) {
        struct sample *sample = &span->samples[i];
        double bytes = or_else(span->weights[i], 0);
        sample->weight = kind == FIREFOX_NATIVE_FREED ? -bytes : bytes;
        sample->count = 1;
        if (sample->weight > 0 && !(freed && freed[span->rows[i]]))
            builder_add(walker->context->builder, sample);
    }
}

thread_id firefox_thread_of(struct builder *builder, const struct firefox_holder *holder) {
    struct thread thread = {0};
    thread.name = builder_string(builder, buffer_text(&holder->name));
    thread.process = builder_string(builder, buffer_text(&holder->process));
    thread.pid = builder_string(builder, buffer_text(&holder->pid));
    thread.tid = builder_string(builder, buffer_text(&holder->tid));
    return builder_thread(builder, thread);
}

bool firefox_add_samples(const struct stack_context *context, const struct stack_map *stacks,
                         enum firefox_weight weight, weight_id column) {
    enum table_name name = weight == FIREFOX_JS_ALLOCATED       ? TABLE_JS_ALLOCATIONS
                           : weight >= FIREFOX_NATIVE_ALLOCATED ? TABLE_NATIVE_ALLOCATIONS
                                                                : TABLE_SAMPLES;
    const struct firefox_table *table = &context->own->tables[name];
    struct walker walker = {
        .context = context,
        .table = table,
        .name = name,
        .stacks = &stacks->stacks,
        .column = column,
        .thread = firefox_thread_of(context->builder, context->own),
        .has_times = (weight == FIREFOX_WALL || builder_keeps(context->builder, KEEP_TIMES)) &&
                     firefox_has_times(context->meta) &&
                     (table->columns[COL_TIME].len || table->columns[COL_TIME_DELTAS].len)};
    OWNED bool *freed = weight == FIREFOX_NATIVE_RETAINED ? find_freed(&walker) : NULL;
    SCOPED(stack_sums_free) struct stack_sums sums = begin_sums(&walker, weight);
    if (sums.entries && walker.has_times)
        begin_thinning(&walker, &sums, weight);
    struct span span = {0};
    for (; span.first < table->len; span.first += COLUMN_SPAN) {
        load_span(&walker, &span, &sums);
        if (!begin_samples(&walker, &span))
            return false;
        if (name == TABLE_SAMPLES)
            add_timed_samples(&walker, &span, weight);
        else
            add_allocations(&walker, &span, weight, freed);
    }
    add_sums(&walker, &sums, &stacks->rows_in_order, weight, span.samples);
    if (walker.wrapped_deltas)
        builder_warn_of(
            context->builder, column, "cpu-clock-wrapped",
            "a thread's CPU clock ran backwards; the samples where it did count no CPU time");
    return true;
}
