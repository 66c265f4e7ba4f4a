#include "read/firefox/wall_time.h"

#include "base/time_units.h"

static void add_sleep(struct builder *builder, weight_id column, const struct time_entry *sleep) {
    builder_add_waiting(builder, (struct sample){.column = column,
                                                 .thread = sleep->row,
                                                 .weight = sleep->weight,
                                                 .time = sleep->time,
                                                 .duration = sleep->duration,
                                                 .has_time = true});
}

static void note_sleep(const struct wall_clock *clock, double start, double length) {
    struct time_entry sleep = {start, length, length, .row = clock->thread};
    if (!clock->column) {
        add_sleep(clock->builder, 0, &sleep);
        return;
    }
    clock->sleeps->column = clock->column;
    time_log_add(&clock->sleeps->log, &sleep, 1);
}

void wall_clock_weigh(struct wall_clock *clock, struct wall_rows rows, double *walls) {
    const double interval = clock->meta->interval * NANOSECONDS_PER_MILLISECOND;
    const double one_sample = round(interval), cpu_unit = clock->meta->cpu_unit;
    const bool samples_sleepers = firefox_samples_sleepers(clock->meta);
    double latest = clock->has_begun ? clock->latest : rows.times[0];
    for (size_t i = 0; i < rows.len; i++) {
        double samples = clock->counts_samples ? or_else(rows.weights[i], 1) : 1;
        struct mozilla_timing timing = {interval,
                                        samples == 1 ? one_sample : round(samples * interval),
                                        or_else(rows.cpu_deltas[i], 0) * cpu_unit};
        double gap = MAX(rows.times[i] - latest, 0);
        double asleep = mozilla_time_asleep(timing, gap, samples_sleepers);
        if (UNLIKELY(asleep > 0))
            note_sleep(clock, latest, asleep);
        walls[i] = i || clock->has_begun ? gap - asleep : timing.nominal;
        latest = MAX(rows.times[i], latest);
    }
    clock->latest = latest;
    clock->has_begun = true;
}

void late_sleeps_add(const struct late_sleeps *sleeps, struct builder *builder) {
    struct time_log_reader reader = {.log = &sleeps->log};
    for (const struct time_entry *sleep; (sleep = time_log_next(&reader));)
        add_sleep(builder, sleeps->column, sleep);
}
