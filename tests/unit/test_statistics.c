// Seeded simulations of how often diff cries wolf, and how often it finds a real change. An
// argument sets the number of comparisons in the longest.
#include "unit.h"

#include "analysis/diff/critical_values.h"
#include "analysis/diff/statistics.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

enum { FUNCTIONS = 1000, RUNS_MAX = 10 };

static long most_trials = 200;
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
    size_t before, after;             // runs
    double samples;                   // a run; 0 is 10,000
    double run_drift, function_drift; // standard deviations: of whole runs, and of each function
    double slowdown;                  // of function 0
    bool even; // function 0 holds 10%; the others are equal, or else fall off as 1/rank
    bool shares, counts_unknown;
};

static double share_of(const struct scenario *scenario, size_t function) {
    const double harmonic_tail = 6.4855; // 1/2 + 1/3 + ... + 1/1000
    if (function == 0)
        return 0.1;
    return scenario->even ? 0.9 / (FUNCTIONS - 1) : 0.9 / (double)(function + 1) / harmonic_tail;
}

static struct measured_run simulate(const struct scenario *scenario, enum side side,
                                    struct measure *rows) {
    struct measured_run run = {.side = side, .sample_weight = 1, .rows = rows};
    double samples = scenario->samples > 0 ? scenario->samples : 10000;
    samples *= 1 + scenario->run_drift * normal();
    for (size_t function = 0; function < FUNCTIONS; function++) {
        double mean = samples * share_of(scenario, function);
        mean *= scenario->function_drift > 0 ? 1 + scenario->function_drift * normal() : 1;
        mean *= function == 0 && side == SIDE_AFTER ? 1 + scenario->slowdown : 1;
        double count = poisson(mean);
        rows[function] = (struct measure){count, count};
        run.whole.squares = run.whole.weight += count;
    }
    return run;
}

// The percentage of comparisons that find the slowdown, or if there is none, that flag anything.
static double flagged_percent(const struct scenario *scenario, long trials) {
    static struct measure rows[RUNS_MAX][FUNCTIONS];
    static struct estimate estimates[FUNCTIONS + 1];
    struct measured_run runs[RUNS_MAX];
    struct experiment experiment = {runs, scenario->before + scenario->after, FUNCTIONS,
                                    scenario->shares, !scenario->counts_unknown};
    long flagged = 0;
    for (long trial = 0; trial < trials; trial++) {
        for (size_t run = 0; run < experiment.run_count; run++)
            runs[run] =
                simulate(scenario, run < scenario->before ? SIDE_BEFORE : SIDE_AFTER, rows[run]);
        statistics_compare(&experiment, estimates);
        bool any = false;
        for (size_t row = 0; row <= FUNCTIONS; row++)
            any = any || estimates[row].verdict != VERDICT_SAME;
        flagged += scenario->slowdown > 0 ? estimates[0].verdict == VERDICT_SLOWER : any;
    }
    double percent = 100 * (double)flagged / (double)trials;
    print_message("%5.1f%%  %zu+%zu runs, %s\n", percent, scenario->before, scenario->after,
                  scenario->name);
    return percent;
}

TEST(one_program_is_seldom_flagged) {
    static const struct scenario scenarios[] = {
        {"no drift", 1, 1, .even = false},
        {"no drift, even", 1, 1, .even = true},
        {"no drift", 5, 5, .even = false},
        {"runs drift", 5, 5, .run_drift = 0.05},
        {"functions drift", 5, 5, .function_drift = 0.05},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        assert_true(flagged_percent(&scenarios[i], most_trials) <= 5);
}

// Each has too few comparisons to be judged alone.
TEST(nor_in_harder_conditions) {
    static const struct scenario scenarios[] = {
        {"shares", 1, 1, .shares = true},
        {"no drift", 1, 5, .even = false},
        {"both drift, shares", 5, 5, .run_drift = 0.05, .function_drift = 0.05, .shares = true},
        {"runs drift, 1M samples", 3, 3, .samples = 1e6, .run_drift = 0.05},
        {"functions drift, 1M samples", 3, 3, .samples = 1e6, .function_drift = 0.05},
        {"counts unknown", 2, 2, .function_drift = 0.05, .counts_unknown = true},
    };
    size_t count = COUNT_OF(scenarios);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += flagged_percent(&scenarios[i], most_trials / 2);
    assert_true(sum / (double)count <= 5);
}

TEST(a_fifth_more_in_a_tenth_of_the_profile_is_found) {
    static const struct scenario scenarios[] = {
        {"20% slower", 5, 5, .slowdown = 0.2},
        {"20% slower, even", 5, 5, .even = true, .slowdown = 0.2},
        {"20% slower, shares", 5, 5, .slowdown = 0.2, .shares = true},
        {"20% slower, counts unknown", 5, 5, .slowdown = 0.2, .counts_unknown = true},

        {"30% slower", 1, 1, .slowdown = 0.3},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        assert_true(flagged_percent(&scenarios[i], most_trials / 4) >= 90);
}

// The level is a power of two, so it is not rounded. One and two degrees have closed forms.
TEST(critical_values_are_those_of_the_distributions) {
    const double level = 1.0 / 16;
    const double inside = 1 - level;
    const struct {
        size_t freedom;
        double value;
    } known[] = {
        {0, 1.8627}, {1, tan(inside * M_PI_2)}, {2, inside * sqrt(2 / (1 - inside * inside))}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        SCOPED(critical_values_free) struct critical_values values = {.freedom = known[i].freedom};
        assert_true(fabs(critical_value(&values, level) - known[i].value) < 1e-3);
    }
    // Printed tables have these for 5%, which is rounded down to 4.8%.
    static const double at_five_percent[] = {[3] = 3.182, [4] = 2.776, [8] = 2.306, [9] = 2.262};
    for (size_t freedom = 0; freedom < COUNT_OF(at_five_percent); freedom++) {
        SCOPED(critical_values_free) struct critical_values values = {.freedom = freedom};
        double ratio = critical_value(&values, 0.05) / fmax(at_five_percent[freedom], 1);
        assert_true(at_five_percent[freedom] == 0 || (ratio >= 1 && ratio < 1.02));
    }
}

int main(int argc, char **argv) {
    most_trials = argc > 1 ? strtol(argv[1], NULL, 10) : most_trials;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_program_is_seldom_flagged),
        cmocka_unit_test(nor_in_harder_conditions),
        cmocka_unit_test(a_fifth_more_in_a_tenth_of_the_profile_is_found),
        cmocka_unit_test(critical_values_are_those_of_the_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
