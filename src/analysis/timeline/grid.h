// Equal bins of time, and a subset's samples as they fall into them.
#pragma once

#include "select/timed_samples.h"

// Nanoseconds from the first sample.
struct time_span {
    double start, end;
};

// From the first sample to the last, or as much of that as --time leaves.
struct time_span subset_time_span(const struct subset *subset);

// Another weight may have samples before the first of the file's own. They are in no bin.
double subset_weight_before_zero(const struct subset *subset);

// The first file that has samples but no times, or NULL.
const struct source *subset_source_without_times(const struct subset *subset);
// Whether any file's times are only running sums of its weights.
bool subset_times_are_estimated(const struct subset *subset);

// The next that is 1, 2 or 5 times a power of ten, and at least 1.
double time_round_up(double nanoseconds);

// The last bin ends with the span, and so may be narrower.
struct time_grid {
    struct time_span span;
    double width;
    size_t count;
};

struct time_grid time_grid_even(struct time_span span, size_t count);

// Where a bin starts. For `count`, the end of the span.
static inline double time_grid_edge(const struct time_grid *grid, size_t bin) {
    return bin < grid->count ? grid->span.start + (double)bin * grid->width : grid->span.end;
}

// In bins, and within the grid whatever the time is.
static inline double time_grid_position(const struct time_grid *grid, double time) {
    double bins = (time - grid->span.start) / grid->width;
    return bins > 0 ? MIN(bins, (double)grid->count) : 0;
}

struct placed_sample {
    const struct row *row;
    double weight, count;
    double busy;        // nanoseconds on a core; 0 if that is not known
    double lasts;       // nanoseconds of its thread's time that it stands for; likewise
    bool is_continuous; // it was measured from start to end, and is no glimpse of a moment
    size_t first, last; // the bins that it touches
    double from, to;    // in bins
    double next_tick;   // nanoseconds: one interval after its time
};

// The part of the sample that lies in one of its bins.
static inline double placed_share(const struct placed_sample *sample, size_t bin) {
    if (sample->first == sample->last)
        return 1;
    return (fmin(sample->to, (double)bin + 1) - fmax(sample->from, (double)bin)) /
           (sample->to - sample->from);
}

static inline void placed_add(const struct placed_sample *sample, double amount, double *bins) {
    if (LIKELY(sample->first == sample->last)) {
        bins[sample->first] += amount;
        return;
    }
    for (size_t bin = sample->first; bin <= sample->last; bin++)
        bins[bin] += amount * placed_share(sample, bin);
}

struct placed_samples {
    bool knows_busy;
    struct timed_samples timed;

    // The rest is private.
    const struct subset *subset;
    struct time_grid grid;
    bool counts_intervals;
};

struct placed_samples placed_samples_begin(const struct subset *subset, struct time_grid grid);
void placed_samples_free(struct placed_samples *samples);

// Only for placed_samples_next. False if nothing is left.
bool time_entry_cut_at_zero(struct time_entry *entry);

static ALWAYS_INLINE bool placed_samples_next(struct placed_samples *samples,
                                              struct placed_sample *sample) {
    struct time_entry entry;
    do {
        if (!timed_samples_next(&samples->timed, &entry))
            return false;
    } while (UNLIKELY(!(entry.time >= 0)) && !time_entry_cut_at_zero(&entry));
    const struct subset *subset = samples->subset;
    const struct time_grid *grid = &samples->grid;
    const struct row *row = &subset->rows[entry.row];
    bool waits = row_state(row) == CPU_WAITING;
    double interval =
        samples->counts_intervals ? subset->profile->sources.items[entry.source].interval : 0;
    double lasts = entry.duration > 0 ? entry.duration : entry.count * interval;
    double busy = subset->cpu ? entry.cpu : waits ? 0 : lasts;
    // samply writes a whole sleep as one sample of many intervals, at its end.
    double earlier = waits && entry.duration == 0 && entry.count > 1 ? lasts - interval : 0;
    double from = time_grid_position(grid, entry.time - earlier);
    size_t first = MIN((size_t)(int64_t)from, grid->count - 1), last = first;
    double to = from;
    if (earlier != 0 || entry.duration != 0) {
        to = time_grid_position(grid, entry.time + entry.duration);
        last = to > (double)first + 1 ? (size_t)ceil(to) - 1 : first;
    }
    *sample = (struct placed_sample){.row = row,
                                     .weight = entry.weight,
                                     .count = entry.count,
                                     .busy = samples->knows_busy ? busy : 0,
                                     .lasts = waits || !subset->cpu ? lasts : busy,
                                     .is_continuous =
                                         waits || subset->weight->count_kind != COUNT_SAMPLES,
                                     .first = first,
                                     .last = last,
                                     .from = from,
                                     .to = to,
                                     .next_tick = entry.time + interval};
    return true;
}
