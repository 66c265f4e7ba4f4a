#include "analysis/timeline/grid.h"

struct time_span subset_time_span(const struct subset *subset) {
    struct time_span span = {0};
    VECTOR_EACH (part, &subset->weight->parts) {
        if (part->has_times && isfinite(part->end - part->start))
            span.end = fmax(span.end, part->end - part->start);
    }
    if (subset->time.spelled) {
        span.start = fmax(subset->time.from, 0);
        span.end = fmax(fmin(span.end, subset->time.to), span.start);
    }
    return span;
}

const struct source *subset_source_without_times(const struct subset *subset) {
    for (size_t source = 0; source < subset->weight->parts.len; source++) {
        const struct weight_part *part = &subset->weight->parts.items[source];
        if (part->has_samples && !part->has_times)
            return &subset->profile->sources.items[source];
    }
    return NULL;
}

bool subset_times_are_estimated(const struct subset *subset) {
    VECTOR_EACH (part, &subset->weight->parts) {
        if (part->times_estimated)
            return true;
    }
    return false;
}

double time_round_up(double nanoseconds) {
    double power = pow(10, floor(log10(fmax(nanoseconds, 1)))), times = nanoseconds / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

struct time_grid time_grid_even(struct time_span span, size_t count) {
    return (struct time_grid){span, fmax(span.end - span.start, 1) / (double)count, count};
}

struct placed_samples placed_samples_begin(const struct subset *subset, struct time_grid grid) {
    const struct weight *weight = subset->weight;
    bool by_clock = weight->count_kind == COUNT_SAMPLES && weight->unit != UNIT_BYTES;
    bool has_interval = subset->profile->sources.items[0].interval > 0;
    bool has_lengths = weight->unit == UNIT_NANOSECONDS && weight->parts.items[0].has_states;
    return (struct placed_samples){
        .knows_busy = (subset->cpu || (by_clock && (has_interval || has_lengths))) &&
                      !subset_times_are_estimated(subset) && subset->states & ~(1U << CPU_WAITING),
        .subset = subset,
        .timed = timed_samples_begin(subset),
        .grid = grid,
        .counts_intervals = by_clock};
}

static double share_before_zero(const struct time_entry *entry) {
    return entry->time >= 0                 ? 0
           : entry->duration > -entry->time ? -entry->time / entry->duration
                                            : 1;
}

double subset_weight_before_zero(const struct subset *subset) {
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(subset);
    double weight = 0;
    for (struct time_entry entry; timed_samples_next(&samples, &entry);)
        weight += fabs(entry.weight) * share_before_zero(&entry);
    return weight;
}

bool time_entry_cut_at_zero(struct time_entry *entry) {
    double left = 1 - share_before_zero(entry);
    entry->weight *= left;
    entry->cpu *= left;
    entry->duration *= left;
    entry->time = 0;
    return left > 0;
}

void placed_samples_free(struct placed_samples *samples) {
    timed_samples_free(&samples->timed);
}
