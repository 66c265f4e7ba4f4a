// Phases and spikes in simulated recordings: how often they are invented, and how often missed.
#include "unit.h"

#include "analysis/timeline/episodes.h"

#include <stdio.h>

enum { KINDS_MAX = 12, STEADY_RUNS = 300, PLANTED_RUNS = 60 };

static const double MILLISECOND = 1e6, SECOND = 1e9;

// Its threads serve requests of a few kinds, drawn from one mix, the k-th 1/k² as often as the
// first.
struct program {
    size_t threads, kinds;
    double interval, duration;
    double mean_call;       // lengths are exponential
    struct time_span busy;  // the machine gives thread 1 nothing, and the others half
    struct time_span stall; // thread 1 is in "stall", above a helper that every request calls
    double change;          // from this time on the mix is reversed; 0 is never
};

struct recording {
    struct profile *profile;
    struct subset *subset;
    struct episodes episodes;
};

static double uniform(uint64_t *seed) {
    return (double)(hash_number(hash_number(++*seed)) >> 11) * 0x1p-53;
}

static bool holds(struct time_span span, double time) {
    return time >= span.start && time < span.end;
}

static stack_id call(struct profile *profile, stack_id caller, const char *name) {
    struct function function = {.name = profile_add_string(profile, text_of(name))};
    struct frame frame = {.site.function = profile_add_function(profile, function)};
    return stack_tree_child(&profile->stacks, caller, profile_add_frame(profile, frame));
}

static size_t draw_kind(const struct program *program, uint64_t *seed, double time) {
    for (;;) {
        size_t kind = (size_t)(uniform(seed) * (double)program->kinds);
        if (uniform(seed) * (double)((kind + 1) * (kind + 1)) < 1)
            return program->change > 0 && time >= program->change ? program->kinds - 1 - kind
                                                                  : kind;
    }
}

static void add_sample(struct profile *profile, thread_id thread, stack_id stack, double time) {
    struct weight_column *column = &profile->samples.columns.items[0];
    size_t row = row_table_index(&profile->samples.keys, row_make(stack, thread, 0, CPU_RUNNING));
    weight_column_add(column, row, 1, 1, 0);
    time_log_add(&column->log,
                 &(struct time_entry){.time = time, .weight = 1, .count = 1, .row = (uint32_t)row},
                 1);
}

static void run_thread(struct profile *profile, const struct program *program, thread_id thread,
                       uint64_t *seed) {
    stack_id serve = call(profile, call(profile, 0, thread == 1 ? "main" : "worker"), "serve");
    stack_id stall = call(profile, call(profile, serve, "stall"), "helper"), kinds[KINDS_MAX][2];
    for (size_t kind = 0; kind < program->kinds; kind++) {
        char name[32];
        snprintf(name, sizeof name, "kind%zu", kind);
        kinds[kind][0] = call(profile, serve, name);
        kinds[kind][1] = call(profile, kinds[kind][0], "helper");
    }
    size_t kind = 0;
    double call_ends = 0;
    for (size_t tick = 0; (double)tick * program->interval < program->duration; tick++) {
        double time = (double)tick * program->interval;
        if (time >= call_ends) {
            kind = draw_kind(program, seed, time);
            call_ends = time - program->mean_call * log(1 - uniform(seed));
        }
        if (holds(program->busy, time) && (thread == 1 || uniform(seed) < 0.5))
            continue;
        bool stalls = thread == 1 && holds(program->stall, time);
        add_sample(profile, thread, stalls ? stall : kinds[kind][uniform(seed) < 0.4], time);
    }
}

static struct recording record(const struct program *program, uint64_t *seed) {
    struct profile *profile = profile_new();
    if (!profile->weights.len)
        profile_add_weight(profile);
    profile->kept = KEEP_TIMES;
    VECTOR_PUSH(&profile->sources, (struct source){.interval = program->interval});
    VECTOR_PUSH(&profile->weights.items[0].parts,
                (struct weight_part){.offered = true, .has_times = true, .end = program->duration});
    VECTOR_EXTEND(&profile->threads, program->threads + 1);
    for (thread_id thread = 1; thread <= program->threads; thread++)
        run_thread(profile, program, thread, seed);
    profile_freeze(profile);
    struct error err = {0};
    struct limits limits = DEFAULT_LIMITS;
    struct subset *subset = subset_new(profile, &(struct selection){0}, &limits, &err);
    assert_non_null(subset);
    return (struct recording){profile, subset, episodes_find(subset, NULL)};
}

static void recording_free(struct recording *recording) {
    episodes_free(&recording->episodes);
    subset_drop(&recording->subset);
    profile_drop(&recording->profile);
}

static struct program any_steady_program(uint64_t *seed) {
    struct program program = {.threads = 1 + (size_t)(uniform(seed) * 3),
                              .kinds = 2 + (size_t)(uniform(seed) * (KINDS_MAX - 2)),
                              .interval = (uniform(seed) < 0.3 ? 10 : 1) * MILLISECOND,
                              .duration = (2 + 3 * uniform(seed)) * SECOND,
                              .mean_call = 0.05 * pow(100, uniform(seed)) * MILLISECOND};
    if (uniform(seed) < 0.5) {
        program.busy.start = 0.9 * program.duration * uniform(seed);
        program.busy.end = program.busy.start + 0.08 * program.duration * uniform(seed);
    }
    return program;
}

static bool has(const struct recording *recording, const episode_list *episodes, const char *name,
                struct time_span truth) {
    VECTOR_EACH (episode, episodes) {
        struct time_span span = episode->span;
        double shared = fmin(span.end, truth.end) - fmax(span.start, truth.start);
        double either = fmax(span.end, truth.end) - fmin(span.start, truth.start);
        if (shared >= 0.6 * either &&
            strcmp(profile_function_name(recording->profile, episode->function), name) == 0)
            return true;
    }
    return false;
}

TEST(at_most_one_steady_program_in_twenty_gets_a_second_phase_or_a_spike) {
    uint64_t seed = 1;
    size_t alarms = 0;
    for (size_t run = 0; run < STEADY_RUNS; run++) {
        struct program program = any_steady_program(&seed);
        SCOPED(recording_free) struct recording recording = record(&program, &seed);
        alarms += recording.episodes.phases.len != 1 || recording.episodes.spikes.len;
    }
    print_message("%zu false alarms in %d\n", alarms, STEADY_RUNS);
    assert_true(alarms <= STEADY_RUNS / 20);
}

TEST(a_stall_of_a_dozen_samples_or_more_is_found_and_named) {
    uint64_t seed = UINT64_C(2) << 32;
    size_t found = 0;
    for (size_t run = 0; run < PLANTED_RUNS; run++) {
        struct program program = any_steady_program(&seed);
        double lasts = fmax(12 * program.interval, (20 + 150 * uniform(&seed)) * MILLISECOND);
        program.busy = (struct time_span){0};
        program.stall.start = (0.1 + 0.7 * uniform(&seed)) * program.duration;
        program.stall.end = program.stall.start + lasts;
        SCOPED(recording_free) struct recording recording = record(&program, &seed);
        found += has(&recording, &recording.episodes.spikes, "stall", program.stall);
    }
    print_message("%zu stalls found in %d\n", found, PLANTED_RUNS);
    assert_true(found >= PLANTED_RUNS * 95 / 100);
}

TEST(a_change_of_the_mix_is_found_and_named) {
    uint64_t seed = UINT64_C(3) << 32;
    size_t found = 0;
    for (size_t run = 0; run < PLANTED_RUNS; run++) {
        struct program program = any_steady_program(&seed);
        program.kinds = 6;
        program.change = (0.2 + 0.6 * uniform(&seed)) * program.duration;
        SCOPED(recording_free) struct recording recording = record(&program, &seed);
        const episode_list *phases = &recording.episodes.phases;
        found +=
            has(&recording, phases, "kind0", (struct time_span){0, program.change}) &&
            has(&recording, phases, "kind5", (struct time_span){program.change, program.duration});
    }
    print_message("%zu changes found in %d\n", found, PLANTED_RUNS);
    assert_true(found >= PLANTED_RUNS * 95 / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_one_steady_program_in_twenty_gets_a_second_phase_or_a_spike),
        cmocka_unit_test(a_stall_of_a_dozen_samples_or_more_is_found_and_named),
        cmocka_unit_test(a_change_of_the_mix_is_found_and_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
