#include "analysis/diff/drift.h"

#include <math.h>

enum {
    STEADY_SAMPLES = 10, // a run; the ratios of smaller counts say little
    STEADY_ROWS = 5,     // so that two may change and the median still be of the others
    LEADERS = 3,         // the largest rows, which get equal votes so that none decides alone
};
static const double ROUNDING = 1e-24; // a relative variance that is only the error of summing

// A row that every run holds a good deal of.
struct steady_row {
    struct row_figures figures;
    double votes;
};

struct ballot {
    double value, votes;
};

typedef VECTOR(struct steady_row) steady_vector;
typedef VECTOR(struct ballot) ballot_vector;

static int compare_ballots(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct ballot *)a)->value, ((const struct ballot *)b)->value);
}

// Empties the vector. 0 if it was empty.
static double take_median(ballot_vector *ballots) {
    VECTOR_SORT(ballots, compare_ballots, NULL);
    double left = 0;
    double median = 0;
    VECTOR_EACH (ballot, ballots) {
        left += ballot->votes / 2;
    }
    for (size_t at = 0; at < ballots->len && left >= 0; at++) {
        median = ballots->items[at].value;
        left -= ballots->items[at].votes;
    }
    ballots->len = 0;
    return median;
}

// The median of a variance that is estimated from the runs, as a part of the true one.
static double median_bias(const struct gauge *gauge) {
    return pow(1 - 2 / (9 * (double)gauge->freedom), 3);
}

// A few runs of a small row often agree exactly, and without counts only the other rows show that
// this is luck. Most rows are small, so the median row varies by sampling alone.
static double infer_dispersion(struct gauge *gauge) {
    struct experiment linear = *gauge->experiment;
    linear.additive = true;
    SCOPED(gauge_free) struct gauge differences = gauge_make(&linear);
    SCOPED(vector_free) ballot_vector ballots = {0};
    for (size_t at = 0; at < linear.self.row_count; at++) {
        struct row_figures row = gauge_row(&differences, &linear.self, at);
        double variance = gauge_contrast(&differences, &row, differences.to_figure).variance;
        if (variance > ROUNDING && isfinite(variance))
            VECTOR_PUSH(&ballots, (struct ballot){variance * row.size, 1});
    }
    return take_median(&ballots) / median_bias(gauge);
}

static bool is_steady(const struct gauge *gauge, const struct row_figures *row) {
    bool steady = row->reading_count == experiment_run_count(gauge->experiment) &&
                  row->size >= STEADY_SAMPLES * row->shift && isfinite(row->size);
    for (size_t at = 0; steady && at < row->reading_count; at++)
        steady = row->readings[at].measure.weight > 0;
    return steady;
}

static int compare_votes(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct steady_row *)b)->votes, ((const struct steady_row *)a)->votes);
}

static steady_vector find_steady_rows(const struct gauge *gauge) {
    steady_vector rows = {0};
    for (size_t at = 0; at < gauge->experiment->self.row_count; at++) {
        struct row_figures row = gauge_row(gauge, &gauge->experiment->self, at);
        if (is_steady(gauge, &row))
            VECTOR_PUSH(&rows, (struct steady_row){row, fmin(row.before, row.after)});
    }
    VECTOR_SORT(&rows, compare_votes, NULL);
    for (size_t at = 0; rows.len >= LEADERS && at < LEADERS; at++)
        rows.items[at].votes = rows.items[LEADERS - 1].votes;
    return rows;
}

// A run's factor is the median of its rows' ratios to their means.
static void measure_factors(struct drift *drift, struct gauge *gauge, const steady_vector *rows) {
    size_t runs = experiment_run_count(gauge->experiment);
    SCOPED(vector_free) ballot_vector ballots = {0};
    OWNED struct reading *factors = NEW_ZEROED(struct reading, runs);
    drift->to_figure = NEW_ARRAY(double, runs);
    for (uint32_t run = 0; run < runs; run++) {
        VECTOR_EACH (row, rows) {
            double ratio = row->figures.readings[run].measure.weight / row->figures.size;
            VECTOR_PUSH(&ballots, (struct ballot){ratio, row->votes});
        }
        factors[run] = (struct reading){.run = run, .measure.weight = take_median(&ballots)};
        drift->to_figure[run] = 1 / factors[run].measure.weight;
    }
    struct row_figures as_row = {factors, runs, .size = 1, .shift = 1e-9};
    if (gauge->freedom)
        drift->factor = gauge_contrast(gauge, &as_row, gauge->to_figure);
    else
        drift->factor.effect = log(drift->to_figure[0] / drift->to_figure[1]);
}

// Two standard errors of the median of the rows' variances, as a part of it.
static double median_error(const struct gauge *gauge, const steady_vector *rows) {
    double votes = 0;
    double squares = 0;
    VECTOR_EACH (row, rows) {
        votes += row->votes;
        squares += row->votes * row->votes;
    }
    return 2 * sqrt(M_PI / (double)gauge->freedom * squares) / votes;
}

// Only what chance does not explain counts: an excess that small rows show by luck would swamp the
// sampling error of a large one.
static double measure_excess(struct gauge *gauge, const steady_vector *rows,
                             const double *to_figure) {
    double by_chance = 1 + median_error(gauge, rows);
    SCOPED(vector_free) ballot_vector ballots = {0};
    VECTOR_EACH (row, rows) {
        double seen = gauge_contrast(gauge, &row->figures, to_figure).variance / median_bias(gauge);
        double excess = seen - by_chance * row_relative(&row->figures, row->figures.sampling);
        VECTOR_PUSH(&ballots, (struct ballot){excess, row->votes});
    }
    return fmax(take_median(&ballots), 0);
}

struct drift drift_measure(struct gauge *gauge) {
    if (!gauge->experiment->counts_known && gauge->freedom)
        gauge->dispersion = infer_dispersion(gauge);
    SCOPED(vector_free) steady_vector rows = find_steady_rows(gauge);
    struct drift drift = {.known = rows.len >= STEADY_ROWS};
    if (drift.known && !gauge->experiment->shares)
        measure_factors(&drift, gauge, &rows);
    if (drift.known && gauge->freedom) {
        drift.excess = measure_excess(gauge, &rows, gauge->to_figure);
        drift.own_excess =
            drift.to_figure ? measure_excess(gauge, &rows, drift.to_figure) : drift.excess;
    }
    return drift;
}

void drift_free(struct drift *drift) {
    memory_free(drift->to_figure);
}
