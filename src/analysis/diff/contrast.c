#include "analysis/diff/contrast.h"

#include <math.h>

static const double LEAST_SHIFT = 1e-3; // of a row's size, where no sample's weight is known

static double square(double value) {
    return value * value;
}

struct gauge gauge_make(const struct experiment *experiment) {
    size_t runs = experiment_run_count(experiment);
    struct gauge gauge = {.experiment = experiment,
                          .freedom = experiment->paired ? runs / 2 - 1 : runs - SIDE_COUNT,
                          .to_figure = NEW_ARRAY(double, runs)};
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        gauge.sides[side].scale = experiment_scale(experiment, side);
    for (size_t at = 0; at < runs; at++) {
        const struct measured_run *run = &experiment->runs[at];
        struct side_summary *side = &gauge.sides[experiment_side(experiment, at)];
        measure_add(&side->whole, run->whole);
        side->grain = fmax(side->grain, run->sample_weight * side->scale);
        double whole = run->whole.weight;
        gauge.to_figure[at] = !experiment->shares ? 1 : whole > 0 ? 100 / whole : 0;
    }
    return gauge;
}

void gauge_free(struct gauge *gauge) {
    memory_free(gauge->to_figure);
    vector_free(&gauge->scratch);
}

// The larger of two estimates: from each side's own samples, and from the figure that both would
// have if nothing changed. Either alone is too small for rare rows when one side has more samples.
static double sampling_variance(const struct gauge *gauge, const struct measure *sums) {
    bool shares = gauge->experiment->shares;
    double apart = 0;
    double figures[SIDE_COUNT];
    double grains[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct side_summary *summary = &gauge->sides[side];
        struct measure sum = sums[side];
        figures[side] = fabs(sum.weight) * summary->scale;
        double share = shares ? figures[side] / 100 : 0;
        apart += square(summary->scale) * (sum.squares * square(1 - share) +
                                           (summary->whole.squares - sum.squares) * square(share));
        grains[side] = summary->grain;
        if (sum.weight != 0)
            grains[side] = fmin(grains[side], summary->scale * sum.squares / fabs(sum.weight));
    }
    double grain = grains[SIDE_BEFORE] + grains[SIDE_AFTER];
    double together =
        figures[SIDE_BEFORE] * grains[SIDE_AFTER] + figures[SIDE_AFTER] * grains[SIDE_BEFORE];
    if (shares && grain > 0)
        together *= 1 - together / grain / 100;
    return fmax(fmax(apart, together), 0);
}

struct row_figures gauge_row(const struct gauge *gauge, const struct reading_table *table,
                             size_t row) {
    const struct experiment *experiment = gauge->experiment;
    size_t count = table->first[row + 1] - table->first[row];
    if (!count)
        return (struct row_figures){0};
    const struct reading *readings = &table->readings.items[table->first[row]];
    struct measure sums[SIDE_COUNT] = {0};
    for (size_t at = 0; at < count; at++)
        measure_add(&sums[experiment_side(experiment, readings[at].run)], readings[at].measure);
    double before = sums[SIDE_BEFORE].weight * gauge->sides[SIDE_BEFORE].scale;
    double after = sums[SIDE_AFTER].weight * gauge->sides[SIDE_AFTER].scale;
    double size = (fabs(before) + fabs(after)) / 2;
    double sampling =
        experiment->counts_known ? sampling_variance(gauge, sums) : gauge->dispersion * size;
    // About one sample of one run.
    double shift = size > 0 ? sampling / size * (double)experiment_run_count(experiment) / 4 : 0;
    return (struct row_figures){
        readings, count, before, after, size, sampling, fmax(shift, size * LEAST_SHIFT)};
}

struct moments {
    double mean, deviations; // squared and summed
};

// Of `count` numbers, of which all but the first `listed` are zero.
static struct moments moments_of(const double *values, size_t listed, size_t count) {
    double sum = 0;
    for (size_t at = 0; at < listed; at++)
        sum += values[at];
    double mean = sum / (double)count;
    double deviations = (double)(count - listed) * square(mean);
    for (size_t at = 0; at < listed; at++)
        deviations += square(values[at] - mean);
    return (struct moments){mean, deviations};
}

// `values` has one for each reading, of which `split` are of "before", and room for as many more.
static struct contrast contrast_pairs(const struct gauge *gauge, const struct row_figures *row,
                                      double *values, size_t split) {
    size_t pairs = gauge->experiment->run_counts[SIDE_BEFORE];
    size_t end = row->reading_count;
    double *differences = values + end;
    size_t listed = 0;
    for (size_t before = 0, after = split; before < split || after < end; listed++) {
        size_t of_before = before < split ? row->readings[before].run : pairs;
        size_t of_after = after < end ? row->readings[after].run - pairs : pairs;
        differences[listed] = of_after <= of_before ? values[after++] : 0;
        differences[listed] -= of_before <= of_after ? values[before++] : 0;
    }
    struct moments moments = moments_of(differences, listed, pairs);
    return (struct contrast){moments.mean,
                             moments.deviations / (double)gauge->freedom / (double)pairs};
}

static struct contrast contrast_sides(const struct gauge *gauge, const struct row_figures *row,
                                      const double *values, size_t split) {
    const size_t *runs = gauge->experiment->run_counts;
    struct moments before = moments_of(values, split, runs[SIDE_BEFORE]);
    struct moments after = moments_of(values + split, row->reading_count - split, runs[SIDE_AFTER]);
    double pooled = (before.deviations + after.deviations) / (double)gauge->freedom;
    return (struct contrast){after.mean - before.mean, pooled / (double)runs[SIDE_BEFORE] +
                                                           pooled / (double)runs[SIDE_AFTER]};
}

// Both scales leave zero at zero, so the runs that lack the row cost nothing.
struct contrast gauge_contrast(struct gauge *gauge, const struct row_figures *row,
                               const double *to_figure) {
    const struct experiment *experiment = gauge->experiment;
    if (!(row->shift > 0))
        return (struct contrast){0};
    VECTOR_EXTEND(&gauge->scratch, 2 * row->reading_count + 1);
    double *values = gauge->scratch.items;
    size_t split = 0;
    for (size_t at = 0; at < row->reading_count; at++) {
        const struct reading *reading = &row->readings[at];
        double figure = reading->measure.weight * to_figure[reading->run];
        values[at] =
            experiment->additive ? figure / (row->size + row->shift) : log1p(figure / row->shift);
        split += experiment_side(experiment, reading->run) == SIDE_BEFORE;
    }
    return experiment->paired ? contrast_pairs(gauge, row, values, split)
                              : contrast_sides(gauge, row, values, split);
}
