#include "read/firefox/samples.h"

#include "base/time_units.h"
#include "read/firefox/stack_sums.h"
#include "read/firefox/thinning.h"

// Old versions of samply wrote a step back of the CPU clock as an unsigned number: 584 years.
static const double WRAPPED_NANOSECONDS = 0x1p63;
// The nanoseconds that a program may fairly use between its launch and its first sample.
static const double STARTUP_CPU_MAX = 50e6;

// Goes through one table's rows in order, for weights that are all summed or all not.
struct walker {
    const struct stack_context *context;
    const struct firefox_table *table;
    enum table_name name;
    struct summed_thread thread;
    struct firefox_weights weights;
    struct firefox_weights timed; // those of them whose samples have times
    double milliseconds;          // the running sum of timeDeltas
    size_t wrapped_deltas;
    struct wall_clock wall; // zeroed without that weight
    struct stack_sums sums;
    struct thinner thinner; // logs the samples that are summed, if they have times
};

static void walker_free(struct walker *walker) {
    stack_sums_free(&walker->sums);
    memory_free(walker->thread.rows);
}

// Up to COLUMN_SPAN rows of the table.
struct span {
    size_t first, len;
    size_t rows[COLUMN_SPAN];
    double stacks[COLUMN_SPAN], weights[COLUMN_SPAN], deltas[COLUMN_SPAN], times[COLUMN_SPAN];
    double walls[COLUMN_SPAN];
    struct sample samples[COLUMN_SPAN];
};

static double cell(const struct walker *walker, enum column_name column, size_t row) {
    return column_get(&walker->table->columns[column], row);
}

// On macOS, samply's first delta is all that the thread has used since it began.
static double mend_first_delta(const struct walker *walker, double delta, double samples) {
    const struct firefox_meta *meta = walker->context->meta;
    double interval = meta->interval * NANOSECONDS_PER_MILLISECOND;
    struct mozilla_timing first = {interval, round(fmax(samples, 1) * interval),
                                   delta * meta->cpu_unit};
    if (!meta->from_samply || meta->from_other_tool || !(first.interval > 0) ||
        !(first.cpu > 2 * first.nominal + STARTUP_CPU_MAX && first.cpu < WRAPPED_NANOSECONDS))
        return delta;
    builder_warn(walker->context->builder, "before-recording",
                 "some threads' first samples hold CPU time from before the recording, which was "
                 "left out");
    return first.nominal / meta->cpu_unit;
}

static void mend_deltas(struct walker *walker, struct span *span, size_t len) {
    double most = walker->context->meta->cpu_max;
    // A period below a microsecond is stored as 0, which does not mean that the thread slept.
    for (size_t i = 0; most > 0 && i < len; i++)
        span->deltas[i] = span->deltas[i] > 0 ? MIN(span->deltas[i], most) : (double)NAN;
    if (!span->first)
        span->deltas[0] = mend_first_delta(walker, span->deltas[0], span->weights[0]);
    for (size_t i = 0; i < len; i++) {
        if (UNLIKELY(span->deltas[i] * walker->context->meta->cpu_unit >= WRAPPED_NANOSECONDS)) {
            walker->wrapped_deltas++;
            span->deltas[i] = NAN;
        }
    }
}

// In nanoseconds. A row without a time has that of the one before.
static void load_times(struct walker *walker, double *times, size_t first, size_t len) {
    const struct number_column *columns = walker->table->columns;
    bool absolute = columns[COL_TIME].len;
    double now = walker->milliseconds;
    column_get_span(&columns[absolute ? COL_TIME : COL_TIME_DELTAS], first, len, times);
    for (size_t i = 0; i < len; i++) {
        if (LIKELY(!isnan(times[i])))
            now = absolute ? times[i] : now + times[i];
        times[i] = rint(now * NANOSECONDS_PER_MILLISECOND);
    }
    walker->milliseconds = now;
}

// Rows that are summed are left out of the span.
static void load_span(struct walker *walker, struct span *span) {
    const struct number_column *columns = walker->table->columns;
    size_t len = MIN(walker->table->len - span->first, COLUMN_SPAN);
    struct summed_span summed;
    stack_sums_add(&walker->sums, walker->table, span->first, len, &summed);
    span->len = summed.left;
    if (walker->timed.len)
        load_times(walker, span->times, span->first, len);
    if (span->len || walker->wall.meta) {
        column_get_span(&columns[COL_WEIGHT], span->first, len, span->weights);
        column_get_span(&columns[COL_CPU], span->first, len, span->deltas);
        mend_deltas(walker, span, len);
    }
    double *walls = walker->sums.walls;
    for (size_t i = 0; walls && i < summed.taken; i++)
        cache_prefetch(&walls[summed.stacks[i]]);
    if (walker->wall.meta)
        wall_clock_weigh(&walker->wall,
                         (struct wall_rows){span->times, span->weights, span->deltas, len},
                         span->walls);
    for (size_t i = 0; walls && i < summed.taken; i++)
        walls[summed.stacks[i]] += span->walls[summed.taken_places[i]];
    if (walker->timed.len)
        thinner_add(&walker->thinner, &summed, span->times, span->walls);
    if (span->len)
        column_get_span(&columns[COL_STACK], span->first, len, span->stacks);
    for (size_t i = 0; i < span->len; i++) {
        size_t place = summed.left_places[i];
        span->rows[i] = span->first + place;
        span->times[i] = span->times[place];
        span->stacks[i] = span->stacks[place];
        span->weights[i] = span->weights[place];
        span->deltas[i] = span->deltas[place];
        span->walls[i] = span->walls[place];
    }
}

// Fills in the thread, stack and time of the span's samples.
static bool begin_samples(const struct walker *walker, struct span *span) {
    const struct summed_thread *thread = &walker->thread;
    const u32_vector *known = &thread->stacks->stacks;
    const double *cells = span->stacks;
    const stack_id *sources[COLUMN_SPAN]; // all are asked for before any is read
    for (size_t i = 0; i < span->len; i++) {
        static const stack_id none = 0;
        if (LIKELY(is_index(cells[i], known->len)))
            sources[i] = &known->items[(int64_t)cells[i]];
        else if (isnan(cells[i]))
            sources[i] = &none;
        else
            return firefox_fail_index(walker->context, walker->table, walker->name, COL_STACK,
                                      span->rows[i], known->len);
        cache_prefetch(sources[i]);
    }
    for (size_t i = 0; i < span->len; i++)
        span->samples[i] = (struct sample){
            .thread = thread->common.thread, .stack = *sources[i], .time = span->times[i]};
    return true;
}

static void add_cpu_time(const struct walker *walker, struct span *span) {
    for (size_t i = 0; i < span->len; i++) {
        struct sample *sample = &span->samples[i];
        double delta = span->deltas[i];
        sample->cpu = or_else(delta, 0) * walker->context->meta->cpu_unit;
        // A thread's first sample has no earlier one to measure from.
        sample->state = delta > 0                     ? CPU_RUNNING
                        : delta == 0 && span->rows[i] ? CPU_WAITING
                                                      : CPU_UNKNOWN;
    }
}

static bool has_times(const struct stack_context *context, const struct firefox_table *table,
                      enum firefox_weight kind) {
    return (kind == FIREFOX_WALL || builder_keeps(context->builder, KEEP_TIMES)) &&
           firefox_has_times(context->meta) &&
           (table->columns[COL_TIME].len || table->columns[COL_TIME_DELTAS].len);
}

static void add_timed_samples(const struct walker *walker, struct span *span,
                              struct firefox_kept kept) {
    const enum firefox_weight kind = kept.kind;
    const bool has_time = has_times(walker->context, walker->table, kind);
    const bool counts_samples = walker->table->weight_type == WEIGHT_SAMPLES;
    if (!counts_samples) // such a row may be the sum of many
        builder_set_count_kind(walker->context->builder, kept.column, COUNT_ENTRIES);
    for (size_t i = 0; i < span->len; i++) {
        struct sample *sample = &span->samples[i];
        double weight = or_else(span->weights[i], 1);
        double samples = counts_samples ? weight : 1;
        sample->column = kept.column;
        sample->has_time = has_time;
        sample->count = fabs(samples);
        if (kind == FIREFOX_SAMPLES) {
            sample->weight = samples;
        } else if (kind == FIREFOX_CPU || kind == FIREFOX_CYCLES) {
            sample->weight = kind == FIREFOX_CPU ? sample->cpu : or_else(span->deltas[i], 0);
            sample->count = sample->weight != 0;
        } else if (kind == FIREFOX_WALL) {
            sample->weight = span->walls[i];
        } else {
            sample->weight =
                kind == FIREFOX_TRACING ? round(weight * NANOSECONDS_PER_MILLISECOND) : weight;
        }
    }
    builder_add_all(walker->context->builder, span->samples, span->len);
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

static void add_allocations(const struct walker *walker, struct span *span, const bool *freed) {
    struct firefox_kept kept = walker->weights.items[0];
    for (size_t i = 0; i < span->len; i++) {
        struct sample *sample = &span->samples[i];
        double bytes = or_else(span->weights[i], 0);
        sample->column = kept.column;
        sample->has_time = walker->timed.len;
        sample->weight = kept.kind == FIREFOX_NATIVE_FREED ? -bytes : bytes;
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

// Thinning wall time changes which phases and spikes are found. So it is done only for a page's
// other weights, in which none are looked for.
static bool may_thin(const struct builder *builder, struct firefox_kept kept) {
    if (!builder_keeps(builder, KEEP_TIMES))
        return true;
    return builder->options->times_may_be_thinned &&
           (kept.kind != FIREFOX_WALL || (kept.column && builder_keeps(builder, KEEP_UNTHINNED)));
}

static bool can_be_summed(const struct stack_context *context, struct firefox_kept kept) {
    const struct builder *builder = context->builder;
    const struct firefox_table *table = &context->own->tables[TABLE_SAMPLES];
    bool is_timed = has_times(context, table, kept.kind);
    bool thins = may_thin(builder, kept) && table->len >= 2 * (size_t)THINNED_ENTRIES;
    if (table->weight_type != WEIGHT_SAMPLES || (is_timed && !thins))
        return false;
    bool is_time = kept.kind == FIREFOX_CPU
                       ? table->columns[COL_CPU].len && context->meta->cpu_unit > 0
                       : kept.kind == FIREFOX_WALL && is_timed;
    return kept.kind == FIREFOX_SAMPLES || (is_time && !builder_keeps(builder, KEEP_SQUARES));
}

static void begin_weights(struct walker *walker, struct late_sleeps *sleeps, bool are_summed) {
    const struct stack_context *context = walker->context;
    if (are_summed)
        walker->sums = stack_sums_begin(&walker->thread);
    for (size_t i = 0; i < walker->weights.len; i++) {
        struct firefox_kept kept = walker->weights.items[i];
        if (has_times(context, walker->table, kept.kind))
            walker->timed.items[walker->timed.len++] = kept;
        if (kept.kind != FIREFOX_WALL)
            continue;
        walker->wall =
            (struct wall_clock){context->builder,
                                context->meta,
                                sleeps,
                                kept.column,
                                walker->thread.common.thread,
                                .counts_samples = walker->table->weight_type == WEIGHT_SAMPLES};
        if (walker->sums.entries)
            walker->sums.walls = NEW_ZEROED(double, walker->sums.stack_count);
    }
    if (walker->sums.entries)
        walker->thinner = thinner_begin(&walker->thread, &walker->timed);
    if (thinner_needs_rows(&walker->thinner))
        summed_thread_make_rows(&walker->thread);
}

static bool walk(struct walker *walker) {
    const struct firefox_weights *weights = &walker->weights;
    OWNED bool *freed =
        weights->items[0].kind == FIREFOX_NATIVE_RETAINED ? find_freed(walker) : NULL;
    struct span span = {0};
    for (; span.first < walker->table->len; span.first += COLUMN_SPAN) {
        load_span(walker, &span);
        if (!begin_samples(walker, &span))
            return false;
        if (walker->name != TABLE_SAMPLES) {
            add_allocations(walker, &span, freed);
            continue;
        }
        add_cpu_time(walker, &span);
        for (size_t i = 0; i < weights->len; i++)
            add_timed_samples(walker, &span, weights->items[i]);
    }
    stack_sums_finish(&walker->sums, &walker->thread, weights);
    for (size_t i = 0; walker->wrapped_deltas && i < weights->len; i++)
        builder_warn_of(
            walker->context->builder, weights->items[i].column, "cpu-clock-wrapped",
            "a thread's CPU clock ran backwards; the samples where it did count no CPU time");
    return true;
}

static bool add_together(const struct stack_context *context, const struct stack_map *stacks,
                         struct firefox_weights weights, struct late_sleeps *sleeps) {
    if (!weights.len)
        return true;
    enum firefox_weight kind = weights.items[0].kind;
    enum table_name name = kind == FIREFOX_JS_ALLOCATED ? TABLE_JS_ALLOCATIONS
                           : is_allocation(kind)        ? TABLE_NATIVE_ALLOCATIONS
                                                        : TABLE_SAMPLES;
    const struct firefox_table *table = &context->own->tables[name];
    struct sample common = {.thread = firefox_thread_of(context->builder, context->own),
                            .state = table->columns[COL_CPU].len ? CPU_RUNNING : CPU_UNKNOWN};
    SCOPED(walker_free)
    struct walker walker = {
        context, table, name, {context, stacks, .common = common}, .weights = weights};
    begin_weights(&walker, sleeps, can_be_summed(context, weights.items[0]));
    return walk(&walker);
}

bool firefox_add_samples(const struct stack_context *context, const struct stack_map *stacks,
                         const struct firefox_weights *weights, struct late_sleeps *sleeps) {
    struct firefox_weights summed = {0}, single = {0};
    for (size_t i = 0; i < weights->len; i++) {
        struct firefox_kept kept = weights->items[i];
        struct firefox_weights *group = can_be_summed(context, kept) ? &summed : &single;
        if (!is_allocation(kept.kind))
            group->items[group->len++] = kept;
    }
    bool added = add_together(context, stacks, summed, sleeps) &&
                 add_together(context, stacks, single, sleeps);
    for (size_t i = 0; added && i < weights->len; i++)
        if (is_allocation(weights->items[i].kind))
            added = add_together(context, stacks, (struct firefox_weights){{weights->items[i]}, 1},
                                 sleeps);
    return added;
}
