// Seeded simulations of how often diff cries wolf, and how often it finds a real change. An
// argument sets the number of comparisons in the longest.
#include "unit.h"

#include "analysis/diff/critical_values.h"
#include "analysis/diff/statistics.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

enum { FUNCTIONS = 1000, RUNS_MAX = 60 };

static long most_trials = 100;
static uint64_t draws;

static double uniform(void) {
    return ((double)(hash_number(hash_number(++draws)) >> 11) + 0.5) * 0x1p-53;
}

static double normal(void) {
    return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

static double poisson(double mean) {
    if (mean > 500)
        return round(mean + sqrt(mean) * normal());
    double left = uniform();
    double chance = exp(-mean);
    int count = 0;
    while ((left -= chance) > 0 && chance > 0)
        chance *= mean / ++count;
    return count;
}

struct scenario {
    const char *name;
    size_t before, after; // runs
    double samples;       // a run; 0 is 10,000
    size_t functions;     // 0 is FUNCTIONS
    // Standard deviations of a logarithm: of whole runs, of pairs together, and of each function.
    double run_drift, pair_drift, function_drift;
    double first_drift; // the same, of function 0 alone
    double outlier;     // one run takes so much longer
    double unevenness;  // the deviation of the logarithm of a sample's weight
    double first_share; // of function 0; 0 is 10%
    double slowdown;    // of function 0
    double slowdown_of_all;
    bool even; // the other functions are equal, or else fall off as 1/rank
    bool paired, shares, counts_unknown, additive;
};

static size_t functions_of(const struct scenario *scenario) {
    return scenario->functions ? scenario->functions : FUNCTIONS;
}

static void fill_shares(const struct scenario *scenario, double *shares) {
    double sum = 0;
    for (size_t function = 1; function < functions_of(scenario); function++)
        sum += shares[function] = scenario->even ? 1 : 1 / (double)(function + 1);
    shares[0] = scenario->first_share > 0 ? scenario->first_share : 0.1;
    for (size_t function = 1; function < functions_of(scenario); function++)
        shares[function] *= (1 - shares[0]) / sum;
}

static double drift(double deviation) {
    return deviation > 0 ? exp(deviation * normal()) : 1;
}

static struct measure sample(const struct scenario *scenario, double mean) {
    double count = poisson(mean);
    if (scenario->unevenness == 0)
        return (struct measure){count, count};
    struct measure sum = {0};
    for (int i = 0; i < (int)count; i++) {
        double weight = drift(scenario->unevenness);
        measure_add(&sum, (struct measure){weight, weight * weight});
    }
    return sum;
}

static struct measured_run simulate(const struct scenario *scenario, const double *shares,
                                    uint32_t number, double factor, struct reading_table *table) {
    bool after = number >= scenario->before;
    double samples = scenario->samples > 0 ? scenario->samples : 10000;
    double length = samples * factor * drift(scenario->run_drift);
    length *= after ? 1 + scenario->slowdown_of_all : 1;
    struct measured_run run = {0};
    for (uint32_t function = 0; function < functions_of(scenario); function++) {
        double mean = length * shares[function] * drift(scenario->function_drift);
        if (function == 0)
            mean *= drift(scenario->first_drift) * (after ? 1 + scenario->slowdown : 1);
        struct measure measure = sample(scenario, mean);
        if (measure.weight > 0)
            VECTOR_PUSH(&table->readings, (struct reading){function, number, measure});
        measure_add(&run.whole, measure);
    }
    run.sample_weight = scenario->unevenness > 0 ? run.whole.weight / length : 1;
    return run;
}

// Percentages of the comparisons.
struct rates {
    double any;          // flag the whole, a row or a caller
    double first, whole; // are found slower
    double innocent;     // flag a function other than 0
};

static void assert_sound(const struct estimate *estimate) {
    assert_true(estimate->low <= estimate->delta && estimate->delta <= estimate->high);
    assert_true(estimate->before + estimate->low >= 0 && isfinite(estimate->high));
}

// Each caller has ten functions, and the last has them all.
static void add_callers(const struct reading_table *self, size_t count,
                        struct reading_table *callers) {
    VECTOR_EACH (reading, &self->readings) {
        VECTOR_PUSH(&callers->readings,
                    (struct reading){reading->row / 10, reading->run, reading->measure});
        VECTOR_PUSH(&callers->readings,
                    (struct reading){(uint32_t)count - 1, reading->run, reading->measure});
    }
    reading_table_finish(callers, count);
}

static void tally(const struct experiment *experiment, const struct reading_table *callers,
                  struct rates *counts) {
    static struct estimate of_rows[FUNCTIONS];
    static struct estimate of_callers[FUNCTIONS];
    struct estimate whole = statistics_compare_whole(experiment);
    statistics_compare_rows(experiment, &experiment->self, of_rows, callers, of_callers);
    bool innocent = false;
    for (size_t row = 0; row < experiment->self.row_count; row++) {
        assert_sound(&of_rows[row]);
        innocent = innocent || (row && of_rows[row].verdict != VERDICT_SAME);
    }
    bool any = innocent || of_rows[0].verdict != VERDICT_SAME || whole.verdict != VERDICT_SAME;
    for (size_t row = 0; row < callers->row_count; row++)
        any = any || of_callers[row].verdict != VERDICT_SAME;
    counts->any += any;
    counts->first += of_rows[0].verdict == VERDICT_SLOWER;
    counts->whole += whole.verdict == VERDICT_SLOWER;
    counts->innocent += innocent;
}

static void compare_once(const struct scenario *scenario, const double *shares,
                         struct rates *counts) {
    struct measured_run runs[RUNS_MAX];
    struct experiment experiment = {runs,
                                    {scenario->before, scenario->after},
                                    .paired = scenario->paired,
                                    .shares = scenario->shares,
                                    .counts_known = !scenario->counts_unknown,
                                    .additive = scenario->additive};
    size_t count = experiment_run_count(&experiment);
    size_t outlier = (size_t)(uniform() * (double)count);
    double of_pair[RUNS_MAX];
    for (uint32_t run = 0; run < count; run++) {
        of_pair[run] = run < scenario->before || !scenario->paired
                           ? drift(scenario->pair_drift)
                           : of_pair[run - scenario->before];
        double factor = of_pair[run] * (run == outlier ? 1 + scenario->outlier : 1);
        runs[run] = simulate(scenario, shares, run, factor, &experiment.self);
    }
    SCOPED(reading_table_free) struct reading_table callers = {0};
    add_callers(&experiment.self, functions_of(scenario) / 10 + 2, &callers);
    reading_table_finish(&experiment.self, functions_of(scenario));
    tally(&experiment, &callers, counts);
    reading_table_free(&experiment.self);
}

static struct rates measure_rates(const struct scenario *scenario, long trials) {
    static double shares[FUNCTIONS];
    fill_shares(scenario, shares);
    struct rates counts = {0};
    for (long trial = 0; trial < trials; trial++)
        compare_once(scenario, shares, &counts);
    double each = 100 / (double)trials;
    struct rates rates = {counts.any * each, counts.first * each, counts.whole * each,
                          counts.innocent * each};
    print_message("any %5.1f%%, first %5.1f%%, whole %5.1f%%, others %5.1f%%: %zu+%zu %s, %s\n",
                  rates.any, rates.first, rates.whole, rates.innocent, scenario->before,
                  scenario->after, scenario->paired ? "paired" : "runs", scenario->name);
    return rates;
}

// The mean is held to 5%. So is each rate, but for what chance adds in so many comparisons.
static void assert_seldom_flagged(const struct scenario *scenarios, size_t count) {
    double by_chance = most_trials >= 1000 ? 0 : 200 * sqrt(0.05 * 0.95 / (double)most_trials);
    double sum = 0;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        double rate = measure_rates(&scenarios[i], most_trials).any;
        sum += rate;
        most = fmax(most, rate);
    }
    assert_true(sum / (double)count <= 5 && most <= 5 + by_chance);
}

TEST(one_program_is_seldom_flagged) {
    static const struct scenario scenarios[] = {
        {"no drift", 1, 1, .even = false},
        {"no drift, even", 1, 1, .even = true},
        {"uneven weights", 1, 1, .samples = 1000, .functions = 100, .unevenness = 1.5},
        {"no drift", 5, 5, .even = false},
        {"runs drift", 5, 5, .run_drift = 0.2},
        {"functions drift", 5, 5, .function_drift = 0.1},
        {"an outlier", 5, 5, .run_drift = 0.05, .outlier = 1},
        {"all of these", 3, 3, .samples = 1000, .functions = 100, .run_drift = 0.2,
         .function_drift = 0.1, .outlier = 1, .unevenness = 1.5},
        {"both drift", 3, 3, .run_drift = 0.2, .function_drift = 0.1, .paired = true},
    };
    assert_seldom_flagged(scenarios, COUNT_OF(scenarios));
}

TEST(nor_in_harder_conditions) {
    static const struct scenario scenarios[] = {
        {"shares", 1, 1, .functions = 100, .shares = true},
        {"no drift", 1, 5, .functions = 100},
        {"both drift, shares", 5, 5, .functions = 100, .run_drift = 0.05, .function_drift = 0.05,
         .shares = true},
        {"runs drift, 1M samples", 3, 3, 1e6, 100, .run_drift = 0.05},
        {"runs drift, 1M samples", 3, 3, 1e6, 100, .run_drift = 0.05, .paired = true},
        {"runs drift about as sampling does", 3, 3, 1e4, 20, .run_drift = 0.02, .paired = true},
        {"functions drift, 1M samples", 3, 3, 1e6, 100, .function_drift = 0.05},
        {"functions drift, 1M samples", 3, 3, 1e6, 100, .function_drift = 0.05, .paired = true},
        {"one large function drifts", 3, 3, 1e4, 20, .first_drift = 0.1, .first_share = 0.4},
        {"one large function drifts", 3, 3, 1e4, 20, .first_drift = 0.1, .first_share = 0.4,
         .paired = true},
        {"three functions", 3, 3, 1e4, 3, .run_drift = 0.05, .paired = true},
        {"uneven bytes", 3, 3, 1000, 100, .run_drift = 0.1, .unevenness = 1.5, .additive = true},
        {"counts unknown", 2, 2, 1000, 100, .function_drift = 0.05, .counts_unknown = true},
        {"counts unknown", 3, 3, 1000, 100, .run_drift = 0.1, .counts_unknown = true,
         .paired = true},
    };
    assert_seldom_flagged(scenarios, COUNT_OF(scenarios));
}

TEST(a_slower_function_is_found_and_the_others_are_not_blamed) {
    static const struct scenario scenarios[] = {
        {"20% slower", 5, 5, .slowdown = 0.2},
        {"20% slower, even", 5, 5, .even = true, .slowdown = 0.2},
        {"20% slower, counts unknown", 5, 5, .slowdown = 0.2, .counts_unknown = true},
        {"30% slower", 1, 1, .slowdown = 0.3},
        {"20% slower, runs drift", 5, 5, 1e5, 100, .run_drift = 0.1, .slowdown = 0.2},
        {"most of the run is twice as slow", 5, 5, 1e5, 10, .run_drift = 0.1, .first_share = 0.7,
         .slowdown = 1},
        {"a fifth is 5% slower", 30, 30, 3000, 100, .pair_drift = 0.2, .first_share = 0.2,
         .slowdown = 0.05, .paired = true},
    };
    double innocent = 0;
    double least = 100;
    size_t count = COUNT_OF(scenarios);
    for (size_t i = 0; i < count; i++) {
        struct rates rates = measure_rates(&scenarios[i], most_trials / 2);
        least = fmin(least, rates.first);
        innocent += rates.innocent;
    }
    assert_true(least >= 85 && innocent <= 5 * (double)count);
    const struct scenario shares = {"20% slower, shares", 5, 5, .slowdown = 0.2, .shares = true};
    assert_true(measure_rates(&shares, most_trials / 4).first >= 90);
}

TEST(a_slowdown_of_everything_is_not_put_down_to_the_machine) {
    const struct scenario all = {"all 50% slower",      5, 5, 1e4, 100, .run_drift = 0.05,
                                 .slowdown_of_all = 0.5};
    struct rates rates = measure_rates(&all, most_trials / 4);
    assert_true(rates.whole >= 95 && rates.first >= 90);
}

// The ratios are 1.1, 1.1 * 1.01 and 1.1 / 1.01, so the error of their mean logarithm is known.
TEST(plain_figures_are_compared_within_pairs) {
    const double before[] = {100, 300, 200};
    const double after[] = {110, 330 * 1.01, 220 / 1.01};
    struct estimate estimate = statistics_compare_pairs(before, after, 3);
    double margin = 9.925 * log(1.01) / sqrt(3);
    assert_int_equal(estimate.verdict, VERDICT_SLOWER);
    assert_true(fabs(estimate.low - 200 * (1.1 * exp(-margin) - 1)) < 0.5);
    const double shuffled[] = {after[1], after[2], after[0]};
    assert_int_equal(statistics_compare_pairs(before, shuffled, 3).verdict, VERDICT_SAME);
    assert_true(isnan(statistics_compare_pairs(before, after, 1).low));
    const double zeros[] = {0, 0, 0};
    assert_int_equal(statistics_compare_pairs(zeros, zeros, 3).verdict, VERDICT_SAME);
}

// The level is a power of two, so it is not rounded. One and two degrees have closed forms.
TEST(critical_values_are_those_of_the_distributions) {
    const double level = 1.0 / 16;
    const double inside = 1 - level;
    const struct {
        double freedom, value;
    } known[] = {{HUGE_VAL, 1.8627},
                 {1, tan(inside * M_PI_2)},
                 {2, inside * sqrt(2 / (1 - inside * inside))}};
    SCOPED(critical_values_free) struct critical_values values = {0};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_true(fabs(critical_value(&values, known[i].freedom, level) - known[i].value) < 1e-3);
    // These are for 5%, which is rounded down to 4.8%.
    static const double at_five_percent[][2] = {{2.5, 3.575}, {3, 3.182}, {4, 2.776}, {9, 2.262}};
    for (size_t i = 0; i < COUNT_OF(at_five_percent); i++) {
        double ratio = critical_value(&values, at_five_percent[i][0], 0.05) / at_five_percent[i][1];
        assert_true(ratio >= 1 && ratio < 1.03);
    }
}

int main(int argc, char **argv) {
    most_trials = argc > 1 ? strtol(argv[1], NULL, 10) : most_trials;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_program_is_seldom_flagged),
        cmocka_unit_test(nor_in_harder_conditions),
        cmocka_unit_test(a_slower_function_is_found_and_the_others_are_not_blamed),
        cmocka_unit_test(a_slowdown_of_everything_is_not_put_down_to_the_machine),
        cmocka_unit_test(plain_figures_are_compared_within_pairs),
        cmocka_unit_test(critical_values_are_those_of_the_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
