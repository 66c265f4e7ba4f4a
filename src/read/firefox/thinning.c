#include "read/firefox/thinning.h"

#include "base/time_units.h"

// Rows of a summed span, by their number among those taken.
struct run {
    size_t from, to;
    uint64_t cpu;
};

static size_t draw(struct thinner *thinner, const struct summed_span *span, struct run run) {
    uint64_t weight = thinner->weighs_cpu ? run.cpu : run.to - run.from;
    uint64_t point =
        (uint64_t)((uint128)hash_number(hash_number(++thinner->chance)) * weight >> 64);
    if (!thinner->weighs_cpu)
        return run.from + point;
    size_t drawn = run.from;
    for (; point >= (uint64_t)span->cpus[drawn]; drawn++)
        point -= (uint64_t)span->cpus[drawn];
    return drawn;
}

static double in_nanoseconds(double milliseconds) {
    return rint(milliseconds * NANOSECONDS_PER_MILLISECOND);
}

void thinner_add(struct thinner *thinner, const struct summed_span *span, const double *times) {
    if (!span->taken)
        return;
    struct sample samples[COLUMN_SPAN];
    const stack_id *stacks[COLUMN_SPAN]; // all are asked for before any is read
    size_t count = 0;
    double earliest = HUGE_VAL, latest = -HUGE_VAL;
    for (struct run run = {0}; run.to < span->taken; run = (struct run){run.to, run.to, 0}) {
        size_t limit = MIN(span->taken, run.from + thinner->run_len);
        double start = times[span->taken_places[run.from]];
        do {
            double time = times[span->taken_places[run.to]];
            earliest = MIN(earliest, time);
            latest = MAX(latest, time);
            run.cpu += (uint64_t)span->cpus[run.to++];
        } while (run.to < limit &&
                 fabs(times[span->taken_places[run.to]] - start) <= thinner->run_length);
        size_t drawn = draw(thinner, span, run);
        struct sample *sample = &samples[count++];
        *sample = thinner->common;
        stacks[count - 1] = &thinner->stacks[span->stacks[drawn]];
        cache_prefetch(stacks[count - 1]);
        sample->count = (double)(run.to - run.from);
        sample->cpu = (double)run.cpu * thinner->cpu_unit;
        sample->weight = thinner->weighs_cpu ? sample->cpu : sample->count;
        sample->time = in_nanoseconds(times[span->taken_places[drawn]]);
    }
    for (size_t i = 0; i < count; i++)
        samples[i].stack = *stacks[i];
    builder_log_times(thinner->builder, samples, count);
    builder_note_time(thinner->builder, thinner->common.column, in_nanoseconds(earliest));
    builder_note_time(thinner->builder, thinner->common.column, in_nanoseconds(latest));
}
