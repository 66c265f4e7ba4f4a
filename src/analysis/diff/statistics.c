#include "analysis/diff/statistics.h"

#include "analysis/diff/critical_values.h"

#include <math.h>

// Together well under the 5% that is promised, which leaves room for the approximations.
static const double ROWS_LEVEL = 0.015;
static const double WHOLE_LEVEL = 0.005;
static const double ROUNDING = 1e-12;        // of a sum of weights, relative to it
static const double NORMAL_TOP_TENTH = 1.28; // one normal value in ten is higher
enum { NEIGHBOURS = 11 };

// The variances are those of a row's delta.
struct noise {
    double size;     // both sides' figures together
    double sampling; // expected from the sample counts; 0 if they are unknown
    double spread;   // seen between the runs of each side
    double typical;  // seen in rows of about this size
};

struct judge {
    const struct experiment *experiment;
    struct side_summary {
        struct measure whole;
        double runs, scale;
        double grain; // what one sample adds to a figure
    } sides[SIDE_COUNT];
    size_t freedom;     // of a spread
    double high_spread; // what sampling alone seldom exceeds, as a multiple of its variance
    struct critical_values normal, own, typical;
};

static void judge_free(struct judge *judge) {
    critical_values_free(&judge->normal);
    critical_values_free(&judge->own);
    critical_values_free(&judge->typical);
}

static double square(double value) {
    return value * value;
}

// The row after the last is the whole profile.
static struct measure measure_of(const struct experiment *experiment, size_t run, size_t row) {
    return row < experiment->row_count ? experiment->runs[run].rows[row]
                                       : experiment->runs[run].whole;
}

static struct measure sum_side(const struct experiment *experiment, enum side side, size_t row) {
    struct measure sum = {0};
    for (size_t run = 0; run < experiment->run_count; run++) {
        if (experiment->runs[run].side == side) {
            sum.weight += measure_of(experiment, run, row).weight;
            sum.squares += measure_of(experiment, run, row).squares;
        }
    }
    return sum;
}

static struct side_summary summarize(const struct experiment *experiment, enum side side) {
    struct side_summary summary = {.whole = sum_side(experiment, side, experiment->row_count)};
    for (size_t run = 0; run < experiment->run_count; run++) {
        if (experiment->runs[run].side == side) {
            summary.runs++;
            summary.grain = fmax(summary.grain, experiment->runs[run].sample_weight);
        }
    }
    summary.scale = !experiment->shares        ? 1 / summary.runs
                    : summary.whole.weight > 0 ? 100 / summary.whole.weight
                                               : 0;
    summary.grain *= summary.scale;
    return summary;
}

double statistics_scale(const struct experiment *experiment, enum side side) {
    return summarize(experiment, side).scale;
}

// The larger of two estimates: from each side's own samples, and from the figure that both would
// have if nothing changed. Either alone is too small for rare rows when one side has more samples.
static double sampling_variance(const struct judge *judge, const struct measure *sums) {
    bool shares = judge->experiment->shares;
    double apart = 0;
    double figures[SIDE_COUNT];
    double grains[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct side_summary *summary = &judge->sides[side];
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

static double spread_variance(const struct judge *judge, size_t row, const struct measure *sums) {
    const struct experiment *experiment = judge->experiment;
    double deviations = 0;
    for (size_t run = 0; run < experiment->run_count; run++) {
        enum side side = experiment->runs[run].side;
        const struct side_summary *summary = &judge->sides[side];
        double expected = sums[side].weight * summary->scale;
        if (experiment->shares)
            expected *= experiment->runs[run].whole.weight / 100;
        double deviation = measure_of(experiment, run, row).weight - expected;
        deviations += square(deviation * summary->scale * summary->runs);
    }
    return deviations / (double)judge->freedom *
           (1 / judge->sides[SIDE_BEFORE].runs + 1 / judge->sides[SIDE_AFTER].runs);
}

static struct noise measure_row(struct judge *judge, size_t row, struct estimate *estimate) {
    const struct experiment *experiment = judge->experiment;
    struct measure sums[SIDE_COUNT] = {sum_side(experiment, SIDE_BEFORE, row),
                                       sum_side(experiment, SIDE_AFTER, row)};
    double before = sums[SIDE_BEFORE].weight * judge->sides[SIDE_BEFORE].scale;
    double after = sums[SIDE_AFTER].weight * judge->sides[SIDE_AFTER].scale;
    struct noise noise = {.size = fabs(before) + fabs(after),
                          .sampling = experiment->counts_known ? sampling_variance(judge, sums) : 0,
                          .spread = judge->freedom ? spread_variance(judge, row, sums) : 0};
    // A row so small that no change in it could pass takes no part of the level.
    double least = critical_value(&judge->normal, ROWS_LEVEL) * sqrt(noise.sampling);
    *estimate = (struct estimate){
        .before = before,
        .after = after,
        .delta = fabs(after - before) > noise.size * ROUNDING ? after - before : 0,
        .tested = (experiment->counts_known || judge->freedom) && isfinite(noise.size) &&
                  noise.size > least};
    return noise;
}

// What a variance estimated from the runs is, as a multiple of the true one, when it comes out
// `deviate` standard deviations high. Its cube root is close to normal.
static double spread_by_chance(size_t freedom, double deviate) {
    double variance = 2 / (9 * (double)freedom);
    return pow(1 - variance + deviate * sqrt(variance), 3);
}

// A few runs can agree by luck, but hardly in many rows at once. Sampling error grows with a row's
// size, so the size stands in for it where counts are unknown.
static double yardstick(const struct noise *noise) {
    return noise->sampling > 0 ? noise->sampling : noise->size;
}

static int compare_sizes(const void *a, const void *b, const void *context) {
    const struct noise *noises = context;
    return COMPARE(noises[*(const uint32_t *)a].size, noises[*(const uint32_t *)b].size);
}

// The lower one of an even number.
static double median_ratio(const struct noise *noises, const uint32_t *rows, size_t count) {
    double sorted[NEIGHBOURS] = {0};
    for (size_t i = 0; i < count; i++) {
        double ratio = noises[rows[i]].spread / yardstick(&noises[rows[i]]);
        size_t at = i;
        for (; at && sorted[at - 1] > ratio; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = ratio;
    }
    size_t middle = (count - 1) / 2;
    // Rows of a few samples often agree exactly, and without counts nothing else would show that.
    while (noises[rows[0]].sampling == 0 && sorted[middle] == 0 && middle + 1 < count)
        middle++;
    return sorted[middle];
}

static void find_typical_spreads(struct judge *judge, struct noise *noises, u32_vector *tested) {
    size_t width = MIN(tested->len, NEIGHBOURS);
    // The rows behind a median count for little, since they often drift together.
    judge->typical.freedom = MAX(judge->own.freedom, judge->freedom * width / 4);
    VECTOR_SORT(tested, compare_sizes, noises);
    double median_bias = spread_by_chance(judge->freedom, 0);
    for (size_t rank = 0; rank < tested->len; rank++) {
        size_t first = MIN(rank - MIN(rank, width / 2), tested->len - width);
        struct noise *noise = &noises[tested->items[rank]];
        noise->typical =
            median_ratio(noises, &tested->items[first], width) / median_bias * yardstick(noise);
    }
}

// Variance that sampling explains is known, and takes the normal distribution's factor. What lies
// beyond it is estimated from a few runs, and takes Student's.
static double half_width(struct judge *judge, const struct noise *noise, double level) {
    double normal = square(critical_value(&judge->normal, level));
    double widest = normal * noise->sampling;
    if (!judge->freedom)
        return sqrt(widest);
    if (noise->typical > noise->sampling)
        widest +=
            square(critical_value(&judge->typical, level)) * (noise->typical - noise->sampling);
    // Where similar rows drift too, even a small spread is not put down to sampling.
    double by_chance = noise->sampling * judge->high_spread;
    double explained = noise->typical > by_chance ? 0 : fmin(noise->spread, by_chance);
    double own = normal * explained +
                 square(critical_value(&judge->own, level)) * (noise->spread - explained);
    return sqrt(fmax(widest, own));
}

static void conclude(struct judge *judge, const struct noise *noise, double level,
                     struct estimate *estimate) {
    bool possible = judge->experiment->counts_known || judge->freedom;
    double half = possible ? half_width(judge, noise, level) : (double)NAN;
    estimate->low = estimate->delta - half;
    estimate->high = estimate->delta + half;
    estimate->verdict = estimate->low > 0    ? VERDICT_SLOWER
                        : estimate->high < 0 ? VERDICT_FASTER
                                             : VERDICT_SAME;
}

void statistics_compare(const struct experiment *experiment, struct estimate *estimates) {
    size_t freedom = experiment->run_count - SIDE_COUNT;
    // With less, Student's factor is so large that a second run would hide what one run shows.
    size_t least_freedom = experiment->counts_known ? ENOUGH_RUNS - SIDE_COUNT : 0;
    SCOPED(judge_free)
    struct judge judge = {
        .experiment = experiment,
        .sides = {summarize(experiment, SIDE_BEFORE), summarize(experiment, SIDE_AFTER)},
        .freedom = freedom,
        .high_spread = freedom ? spread_by_chance(freedom, NORMAL_TOP_TENTH) : 0,
        .own.freedom = MAX(freedom, least_freedom)};
    size_t count = experiment->row_count;
    OWNED struct noise *noises = NEW_ARRAY(struct noise, count + 1);
    SCOPED(vector_free) u32_vector tested = {0};
    double tested_size = 0;
    for (uint32_t row = 0; row <= count; row++) {
        noises[row] = measure_row(&judge, row, &estimates[row]);
        if (row < count && estimates[row].tested) {
            VECTOR_PUSH(&tested, row);
            tested_size += noises[row].size;
        }
    }
    if (freedom)
        find_typical_spreads(&judge, noises, &tested);
    // Half of the level is shared out evenly and half by size, so that a long tail of small rows
    // does not blunt the test of the large ones.
    for (size_t row = 0; row < count; row++) {
        double by_size = estimates[row].tested ? noises[row].size / tested_size : 0;
        double level = ROWS_LEVEL * (1 / (double)MAX(tested.len, 1) + by_size) / 2;
        conclude(&judge, &noises[row], level, &estimates[row]);
    }
    conclude(&judge, &noises[count], WHOLE_LEVEL, &estimates[count]);
}
