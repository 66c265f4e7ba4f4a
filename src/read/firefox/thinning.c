#include "read/firefox/thinning.h"

#include "base/time_units.h"

struct thinner thinner_begin(const struct summed_thread *thread,
                             const struct firefox_weights *weights) {
    const struct stack_context *context = thread->context;
    size_t len = context->own->tables[TABLE_SAMPLES].len, run_len = len / THINNED_ENTRIES;
    struct thinner thinner = {thread, weights, run_len,
                              .run_length = 2 * (double)run_len * context->meta->interval *
                                            NANOSECONDS_PER_MILLISECOND};
    for (size_t i = 0; i < weights->len; i++)
        thinner.of_weight[i] = (struct thinned_weight){
            id_pair(thread->common.thread, 0),
            builder_begin_thinning(context->builder, weights->items[i].column, len,
                                   weights->items[i].kind != FIREFOX_SAMPLES)};
    return thinner;
}

static void find_runs(const struct thinner *thinner, const double *times, struct runs *runs) {
    const struct summed_span *span = runs->span;
    double earliest = HUGE_VAL, latest = -HUGE_VAL;
    runs->count = 0;
    for (struct run run = {0}; run.to < span->taken; run = (struct run){run.to, run.to, 0}) {
        size_t limit = MIN(span->taken, run.from + thinner->run_len);
        double start = times[span->taken_places[run.from]];
        do {
            double time = runs->times[run.to] = times[span->taken_places[run.to]];
            earliest = MIN(earliest, time);
            latest = MAX(latest, time);
            run.cpu += (uint64_t)span->cpus[run.to++];
        } while (run.to < limit &&
                 fabs(times[span->taken_places[run.to]] - start) <= thinner->run_length);
        runs->items[runs->count++] = run;
    }
    runs->earliest = earliest;
    runs->latest = latest;
}

// Sets the sample's weight, and returns the number of the row that stands for the run.
static size_t draw(const struct runs *runs, struct run run, enum firefox_weight kind,
                   uint64_t chance, struct sample *sample) {
    sample->weight = kind == FIREFOX_SAMPLES ? sample->count
                     : kind == FIREFOX_CPU   ? sample->cpu
                                             : 0;
    for (size_t i = run.from; kind == FIREFOX_WALL && i < run.to; i++)
        sample->weight += runs->weights[i];
    double point = (double)(hash_number(hash_number(chance)) >> 11) * 0x1p-53 * sample->weight;
    if (kind == FIREFOX_SAMPLES)
        return MIN(run.from + (size_t)point, run.to - 1);
    size_t drawn = run.from;
    for (; drawn + 1 < run.to && point >= runs->weights[drawn]; drawn++)
        point -= runs->weights[drawn];
    return drawn;
}

static void log_drawn(const struct summed_thread *thread, const struct runs *runs,
                      struct firefox_kept kept, uint64_t *chance) {
    struct builder *builder = thread->context->builder;
    struct sample samples[COLUMN_SPAN];
    int32_t stacks[COLUMN_SPAN]; // all are asked for before any is read
    for (size_t i = 0; i < runs->count; i++) {
        struct run run = runs->items[i];
        samples[i] = thread->common;
        samples[i].column = kept.column;
        samples[i].count = (double)(run.to - run.from);
        samples[i].cpu = (double)run.cpu * thread->context->meta->cpu_unit;
        size_t drawn = draw(runs, run, kept.kind, ++*chance, &samples[i]);
        samples[i].time = runs->times[drawn];
        samples[i].has_time = true;
        stacks[i] = runs->span->stacks[drawn];
        cache_prefetch(&thread->stacks->stacks.items[stacks[i]]);
    }
    for (size_t i = 0; i < runs->count; i++) {
        samples[i].stack = thread->stacks->stacks.items[stacks[i]];
    }
    builder_log_times(builder, samples, runs->count);
    builder_note_time(builder, kept.column, runs->earliest);
    builder_note_time(builder, kept.column, runs->latest);
}

static void keep_each(const struct summed_thread *thread, const struct runs *runs,
                      struct sample_block *block) {
    const struct summed_span *span = runs->span;
    size_t len = block->len;
    for (size_t i = 0; i < span->taken; i++) {
        uint32_t row = thread->rows[span->stacks[i]];
        block->times[len] = runs->times[i];
        block->rows[len] = row - 1;
        if (block->weights)
            block->weights[len] = runs->weights[i];
        len += row != 0; // else its stack is empty
    }
    block->len = len;
}

void thinner_add(struct thinner *thinner, const struct summed_span *span, const double *times,
                 const double *walls) {
    if (!span->taken)
        return;
    const struct summed_thread *thread = thinner->thread;
    for (size_t i = 0; thread->rows && i < span->taken; i++)
        cache_prefetch(&thread->rows[span->stacks[i]]);
    struct runs *runs = &thinner->runs;
    runs->span = span;
    find_runs(thinner, times, runs);
    for (size_t at = 0; at < thinner->weights->len; at++) {
        struct firefox_kept kept = thinner->weights->items[at];
        for (size_t i = 0; kept.kind == FIREFOX_CPU && i < span->taken; i++)
            runs->weights[i] = span->cpus[i] * thread->context->meta->cpu_unit;
        for (size_t i = 0; kept.kind == FIREFOX_WALL && i < span->taken; i++)
            runs->weights[i] = walls[span->taken_places[i]];
        log_drawn(thread, runs, kept, &thinner->of_weight[at].chance);
        if (thread->rows && thinner->of_weight[at].unthinned)
            keep_each(thread, runs, thinner->of_weight[at].unthinned);
    }
}
