#include "analysis/diff/statistics.h"

#include "analysis/diff/critical_values.h"
#include "analysis/diff/drift.h"

#include <math.h>

// Together under the 5% that is promised, which leaves room for the approximations.
static const double WHOLE_LEVEL = 0.01;
static const double ROWS_LEVEL = 0.025;
static const double CALLERS_LEVEL = 0.005;
static const double BY_SIZE = 0.75; // the part of a level that rows get by size; the rest is even

// Halving a level widens an interval about as much as this part of its variance does.
static const double COST_OF_SECOND_TEST = 0.2;

static const double FACTOR_LEVEL = 0.05;     // at which the sides' factors count as different
static const double BUSY_FACTOR = 1.5;       // the most that one run is taken to owe to the machine
static const double NORMAL_TOP_FIFTH = 0.84; // one normal value in five is higher
static const double ROUNDING = 1e-12;        // of a sum of weights, relative to it

struct judge {
    struct gauge gauge;
    struct drift drift;
    struct critical_values critical;
    bool factors_agree; // between the sides, so that they can be put down to the machine
    double lone_factor; // with one run a side: the ratio that every row may owe to the machine
};

struct interval {
    double low, high;
};

static void judge_free(struct judge *judge) {
    gauge_free(&judge->gauge);
    drift_free(&judge->drift);
    critical_values_free(&judge->critical);
}

static struct interval around(double middle, double margin) {
    return (struct interval){middle - margin, middle + margin};
}

static struct interval hull(struct interval a, struct interval b) {
    return (struct interval){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static struct interval overlap(struct interval a, struct interval b) {
    return (struct interval){fmax(a.low, b.low), fmin(a.high, b.high)};
}

// A moderated t-test. A few runs can agree by luck, so the variance is drawn toward what is
// expected of the row, which earns up to nearly as many degrees of freedom again. They are earned
// only for noise that is independent between rows, and only as far as that explains the row's own
// spread.
static double moderated_margin(struct judge *judge, const struct row_figures *row, double seen,
                               double excess, double level) {
    const struct experiment *experiment = judge->gauge.experiment;
    double sampling = row_relative(row, row->sampling);
    double expected = sampling + excess;
    double independent = experiment->counts_known || judge->drift.known
                             ? sampling + fmin(excess, judge->drift.own_excess)
                             : 0;
    double own = (double)judge->gauge.freedom;
    double earned = independent > 0 ? (own - 1) * independent / fmax(expected, seen) : 0;
    double variance = (own * seen + earned * expected) / (own + earned);
    // With less, Student's factor is so large that a second run would hide what one run shows.
    bool few = experiment->counts_known && experiment_run_count(experiment) < ENOUGH_RUNS;
    double freedom = fmax(own + earned, few ? ENOUGH_RUNS - SIDE_COUNT : 0);
    return critical_value(&judge->critical, freedom, level) * sqrt(variance);
}

// The row is tested as it is, and where it pays, again with each run's factor taken out, which is
// sharper on a busy machine. The second interval spans both estimates, so a row does not pass for
// faster merely because others are slower.
static struct interval effect_interval(struct judge *judge, const struct row_figures *row,
                                       struct contrast plain, double level) {
    const struct drift *drift = &judge->drift;
    double expected = row_relative(row, row->sampling) + drift->excess;
    bool twice =
        judge->factors_agree && drift->excess - drift->own_excess > COST_OF_SECOND_TEST * expected;
    level /= twice ? 2 : 1;
    struct interval interval =
        around(plain.effect, moderated_margin(judge, row, plain.variance, drift->excess, level));
    if (!twice)
        return interval;
    struct contrast own = gauge_contrast(&judge->gauge, row, drift->to_figure);
    double margin = moderated_margin(judge, row, own.variance, drift->own_excess, level);
    return overlap(interval, hull(around(own.effect, margin), around(plain.effect, margin)));
}

// Beyond the estimate, the exponential gives way to its tangent: a row that some runs lack would
// otherwise get an absurd upper end.
static double delta_of(const struct judge *judge, const struct row_figures *row, double effect,
                       double estimated) {
    if (judge->gauge.experiment->additive)
        return effect * (row->size + row->shift);
    double bend = fmin(effect, fmax(estimated, 0));
    return (row->before + row->shift) * (exp(bend) * (1 + effect - bend) - 1);
}

// `noise` is the standard error of the delta, as a multiple of the delta.
static uint16_t runs_needed(const struct experiment *experiment, double noise, double normal) {
    const size_t *counts = experiment->run_counts;
    double present = 2 / (1 / (double)counts[SIDE_BEFORE] + 1 / (double)counts[SIDE_AFTER]);
    // The second term makes up for Student's wider factor.
    double needed = present * pow((normal + NORMAL_TOP_FIFTH) * noise, 2) +
                    normal * normal / (experiment->paired ? 2 : 4);
    return (uint16_t)fmin(fmax(ceil(needed), floor(present) + 1), RUNS_MANY);
}

static void conclude(const struct experiment *experiment, struct interval interval,
                     struct estimate *estimate) {
    estimate->low =
        experiment->has_negative ? interval.low : fmax(interval.low, 0 - estimate->before);
    estimate->high = interval.high;
    if (experiment->shares && !experiment->has_negative)
        estimate->high = fmin(interval.high, fmax(100 - estimate->before, estimate->delta));
    estimate->verdict = estimate->low > 0    ? VERDICT_SLOWER
                        : estimate->high < 0 ? VERDICT_FASTER
                                             : VERDICT_SAME;
}

// The interval covers both sampling error and the spread between runs, whichever is wider.
static struct estimate judge_row(struct judge *judge, const struct row_figures *row, double level) {
    const struct experiment *experiment = judge->gauge.experiment;
    double delta = row->after - row->before;
    delta = fabs(delta) > 2 * row->size * ROUNDING ? delta : 0;
    struct estimate estimate = {row->before,     row->after,  delta,
                                (double)NAN,     (double)NAN, .runs_needed = ENOUGH_RUNS / 2,
                                .typical = delta};
    if ((!experiment->counts_known && !judge->gauge.freedom) || !isfinite(row->size))
        return estimate;
    double normal = critical_value(&judge->critical, HUGE_VAL, level);
    double error = sqrt(row->sampling);
    struct interval interval = around(delta, normal * error);
    if (judge->gauge.freedom) {
        struct contrast plain = gauge_contrast(&judge->gauge, row, judge->gauge.to_figure);
        struct interval effects = effect_interval(judge, row, plain, level);
        interval =
            hull(interval, (struct interval){delta_of(judge, row, effects.low, plain.effect),
                                             delta_of(judge, row, effects.high, plain.effect)});
        estimate.typical = delta_of(judge, row, plain.effect, plain.effect);
        error = fmax(error, sqrt(plain.variance) * row->size);
    } else if (judge->lone_factor > 0 && error > 0) {
        interval =
            hull(interval, around(row->after - row->before * judge->lone_factor, normal * error));
    }
    conclude(experiment, interval, &estimate);
    estimate.runs_needed =
        runs_needed(experiment, error / fmax(fabs(delta), fabs(estimate.typical)), normal);
    return estimate;
}

// A row so small that no change in it could pass takes no part of the level.
static bool can_show_change(struct judge *judge, const struct row_figures *row, double level) {
    double least = critical_value(&judge->critical, HUGE_VAL, level) * sqrt(row->sampling);
    return (judge->gauge.experiment->counts_known || judge->gauge.freedom) && isfinite(row->size) &&
           2 * row->size > least;
}

// Most of the level is shared out by size, so that a long tail of small rows does not blunt the
// test of the large ones. Too few runs understate the noise, so they get only half of it.
static void judge_table(struct judge *judge, const struct reading_table *table, double level,
                        struct estimate *estimates) {
    level /= experiment_run_count(judge->gauge.experiment) < ENOUGH_RUNS ? 2 : 1;
    double tested_count = 0;
    double tested_size = 0;
    for (size_t at = 0; at < table->row_count; at++) {
        struct row_figures row = gauge_row(&judge->gauge, table, at);
        bool tested = can_show_change(judge, &row, level);
        tested_count += tested;
        tested_size += tested ? row.size : 0;
    }
    for (size_t at = 0; at < table->row_count; at++) {
        struct row_figures row = gauge_row(&judge->gauge, table, at);
        bool tested = can_show_change(judge, &row, level);
        double part =
            (1 - BY_SIZE) / fmax(tested_count, 1) + (tested ? BY_SIZE * row.size / tested_size : 0);
        estimates[at] = judge_row(judge, &row, level * part);
        estimates[at].tested = tested;
    }
}

struct estimate statistics_compare_whole(const struct experiment *experiment) {
    SCOPED(judge_free) struct judge judge = {.gauge = gauge_make(experiment)};
    SCOPED(reading_table_free) struct reading_table table = {0};
    for (uint32_t run = 0; run < experiment_run_count(experiment); run++)
        VECTOR_PUSH(&table.readings, (struct reading){0, run, experiment->runs[run].whole});
    reading_table_finish(&table, 1);
    struct estimate whole = {0};
    judge_table(&judge, &table, WHOLE_LEVEL, &whole);
    return whole;
}

// Factors that differ between the sides are a change in most of the program, not noise.
static void weigh_factors(struct judge *judge) {
    const struct experiment *experiment = judge->gauge.experiment;
    struct contrast factor = judge->drift.factor;
    double freedom = (double)judge->gauge.freedom;
    if (freedom > 0)
        judge->factors_agree =
            fabs(factor.effect) <=
            critical_value(&judge->critical, freedom, FACTOR_LEVEL) * sqrt(factor.variance);
    else if (!experiment->additive && statistics_compare_whole(experiment).verdict != VERDICT_SAME)
        judge->lone_factor = fmin(fmax(exp(factor.effect), 1 / BUSY_FACTOR), BUSY_FACTOR);
}

void statistics_compare_rows(const struct experiment *experiment, const struct reading_table *rows,
                             struct estimate *of_rows, const struct reading_table *callers,
                             struct estimate *of_callers) {
    SCOPED(judge_free) struct judge judge = {.gauge = gauge_make(experiment)};
    judge.drift = drift_measure(&judge.gauge);
    if (judge.drift.to_figure)
        weigh_factors(&judge);
    // A slowdown of most rows is just what a caller's total is there to show.
    if (rows != &experiment->self)
        judge.lone_factor = 0;
    judge_table(&judge, rows, ROWS_LEVEL, of_rows);
    judge.lone_factor = 0;
    judge_table(&judge, callers, CALLERS_LEVEL, of_callers);
}

struct estimate statistics_compare_pairs(const double *before, const double *after, size_t pairs) {
    OWNED struct measured_run *runs = NEW_ZEROED(struct measured_run, 2 * pairs);
    for (size_t at = 0; at < pairs; at++) {
        runs[at].whole.weight = before[at];
        runs[pairs + at].whole.weight = after[at];
    }
    return statistics_compare_whole(&(struct experiment){runs, {pairs, pairs}, .paired = true});
}
