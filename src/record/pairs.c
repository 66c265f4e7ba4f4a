#include "record/pairs.h"

#include "platform/clock.h"
#include "platform/host.h"
#include "platform/proc.h"
#include "platform/signals.h"
#include "record/timed_run.h"

#include <stdlib.h>
#include <unistd.h>

enum { PADDING_MAX = 4096, TRIES_MAX = 3 };

// Runs at the same time bear the sampler's cost alike, and sampling is then most of their noise.
enum { TOGETHER_RATE = 8000 };

// A command that keeps more busy than this would be another program on one core.
static const double ONE_CORE_MAX = 1.25;

struct series {
    const struct pairs_plan *plan;
    const struct request *request;
    const struct run_folder *folder;
    struct paired_runs *runs;
    struct error *err;

    struct run_command commands[SIDE_COUNT];
    struct session *bases[SIDE_COUNT]; // NULL if the commands write their own profiles
    unsigned rate;
    unsigned short random[3];
    enum side first;             // in the last pair
    uint64_t began, pairs_began; // moved on by the time of pairs that were done again
    struct pairs_progress progress;
};

static void series_free(struct series *series) {
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        run_command_free(&series->commands[side]);
        session_drop(&series->bases[side]);
    }
}

static bool parse_commands(struct series *series) {
    struct run_command *commands = series->commands;
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        commands[side] = (struct run_command){.line = series->plan->commands[side],
                                              .in_shell = series->plan->in_shell};
        if (!run_command_parse(&commands[side], series->err))
            return false;
    }
    return run_command_writes_profile(&commands[0]) == run_command_writes_profile(&commands[1]) ||
           error_set(series->err, STATUS_USAGE,
                     PROFILE_PLACEHOLDER " must be in both commands or in neither");
}

bool pairs_check(const struct pairs_plan *plan, bool *write_profiles, struct error *err) {
    SCOPED(series_free) struct series series = {.plan = plan, .err = err};
    *write_profiles = strstr(plan->commands[SIDE_BEFORE], PROFILE_PLACEHOLDER);
    return parse_commands(&series);
}

// A side's runs share a naming, so that its binaries are read once.
static bool open_bases(struct series *series) {
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        if (run_command_writes_profile(&series->commands[side]))
            continue;
        series->bases[side] = record_base_new(series->request, series->err);
        if (!series->bases[side])
            return false;
    }
    return true;
}

static size_t random_below(struct series *series, size_t limit) {
    return (size_t)nrand48(series->random) % limit;
}

static bool watch(void *context) {
    struct series *series = context;
    series->progress.elapsed = clock_now() - series->began;
    series->runs->was_interrupted |= !series->plan->watch(&series->progress, series->plan->context);
    return !series->runs->was_interrupted;
}

static bool prepare(struct series *series) {
    struct run_command command = {.line = series->plan->prepare, .in_shell = true};
    struct timed_run run = {.command = &command};
    return !command.line || timed_runs_do(&run, 1, false, watch, series, series->err);
}

static const char *profile_path(struct series *series, enum side side) {
    const struct run_folder *folder = series->folder;
    const char *ending = series->bases[side] ? "json.gz" : "profile";
    struct arena *text = &series->runs->text;
    size_t number = series->progress.done + 1;
    if (series->progress.is_warming_up)
        return arena_printf(text, "%s/warm-up-%s-%zu.%s", folder->scratch, side_name(side), number,
                            ending);
    return arena_printf(text, "%s/%s-%04zu.%s", folder->kept ? folder->kept : folder->scratch,
                        side_name(side), number, ending);
}

// Going first may cost or gain something, so each side does it once in every two pairs.
static void choose_order(struct series *series) {
    series->first =
        series->progress.done % 2 ? !series->first : random_below(series, SIDE_COUNT) == SIDE_AFTER;
}

static bool try_pair(struct series *series, enum schedule schedule,
                     struct timed_run pair[SIDE_COUNT]) {
    struct record_options options = {
        .command = {.is_pinned = schedule == SCHEDULE_ONE_CORE,
                    .cpu = host_core((unsigned)random_below(series, host_cores()))},
        .rate = series->rate,
        .native_only = series->plan->native_only};
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        enum side side = i ? !series->first : series->first;
        pair[i] = (struct timed_run){.command = &series->commands[side],
                                     .base = series->bases[side],
                                     .profile = profile_path(series, side),
                                     .padding = random_below(series, PADDING_MAX),
                                     .options = options};
    }
    size_t at_once = schedule == SCHEDULE_IN_TURN ? 1 : SIDE_COUNT;
    for (size_t i = 0; i < SIDE_COUNT; i += at_once)
        if (!prepare(series) || !timed_runs_do(&pair[i], at_once, schedule == SCHEDULE_SHORT_TURNS,
                                               watch, series, series->err))
            return false;
    return true;
}

static void remove_profiles(const struct timed_run pair[SIDE_COUNT]) {
    unlink(pair[0].profile);
    unlink(pair[1].profile);
}

// `pair` gets the runs in the order that they started. If profq was stopped meanwhile, as by
// Ctrl-Z, it saw neither their samples nor their ends, so they are done again.
static bool run_pair(struct series *series, enum schedule schedule,
                     struct timed_run pair[SIDE_COUNT]) {
    choose_order(series);
    for (unsigned tries = 1;; tries++) {
        unsigned continuations = signals_continuations();
        uint64_t began = clock_now();
        if (!try_pair(series, schedule, pair))
            break;
        if (signals_continuations() == continuations || tries == TRIES_MAX)
            return true;
        remove_profiles(pair);
        uint64_t wasted = clock_now() - began;
        series->began += wasted;
        series->pairs_began += wasted;
    }
    // Ctrl-C also reaches a command that is not yet in its own group, whose failure is then no
    // news.
    if (!watch(series)) {
        *series->err = (struct error){0};
        remove_profiles(pair); // half a pair would spoil the pairing of kept files
    }
    return false;
}

// So that a file that cannot be read, or lacks the weight, does not cost the whole series.
static bool check_profile(const struct series *series, const struct timed_run *run) {
    SCOPED(session_drop)
    struct session *session =
        session_open(series->request, 0, (struct profile_files){.paths = &run->profile, .count = 1},
                     series->err);
    return session || error_append(series->err, " (written by '%s')", run->command->line);
}

// A warm-up runs alone, and so also shows how many cores its command has use for.
static bool warm_up(struct series *series) {
    struct paired_runs *runs = series->runs;
    series->progress.is_warming_up = true;
    for (; series->progress.done < series->plan->warm_ups; series->progress.done++) {
        struct timed_run pair[SIDE_COUNT];
        if (!run_pair(series, SCHEDULE_IN_TURN, pair))
            return false;
        for (struct timed_run *run = pair; run < pair + SIDE_COUNT; run++) {
            if (!run->base && !series->progress.done && !check_profile(series, run))
                return false;
            if (runs->schedule == SCHEDULE_ONE_CORE && run->busy_cores > ONE_CORE_MAX)
                runs->schedule = SCHEDULE_SHORT_TURNS;
            runs->sampler = run->base ? sampler_name(run->outcome.sampler) : NULL;
        }
    }
    series->progress = (struct pairs_progress){0};
    return true;
}

// Stopping a thread through ptrace costs too much to do it more often, and so may be unwinding for
// many threads.
static void choose_rate(struct series *series) {
    const struct paired_runs *runs = series->runs;
    if (series->rate || runs->schedule != SCHEDULE_ONE_CORE || !runs->sampler ||
        strcmp(runs->sampler, sampler_name(SAMPLER_PERF_EVENT)) != 0)
        return;
    long allowed = proc_setting("kernel/perf_event_max_sample_rate", 0) / 2;
    series->rate = (unsigned)MAX(MIN(allowed, TOGETHER_RATE), RECORD_RATE_DEFAULT);
}

static void note_run(struct series *series, const struct timed_run *run) {
    struct paired_runs *runs = series->runs;
    enum side side = (enum side)(run->command - series->commands);
    const struct process_end *end = &run->outcome.end;
    VECTOR_PUSH(&runs->figures[FIGURE_WALL][side], (double)run->outcome.wall_time);
    VECTOR_PUSH(&runs->figures[FIGURE_CPU][side], (double)(end->user_time + end->system_time));
    VECTOR_PUSH(&runs->figures[FIGURE_MEMORY][side], (double)end->peak_memory);
    VECTOR_PUSH(&runs->profiles[side], run->profile);
    runs->sampler = run->base ? sampler_name(run->outcome.sampler) : NULL;
}

// It goes by the clock alone. Stopping once a difference shows would find one in any two commands.
static bool wants_another(const struct series *series) {
    const struct pairs_plan *plan = series->plan;
    size_t done = series->progress.done;
    if (done == (plan->pairs ? plan->pairs : PAIRS_MAX))
        return false;
    uint64_t now = clock_now();
    return !plan->max_time || done < PAIRS_MIN ||
           now - series->began + (now - series->pairs_began) / done <= plan->max_time;
}

static bool run_series(struct series *series) {
    if (!parse_commands(series) || !open_bases(series) || !warm_up(series))
        return false;
    choose_rate(series);
    for (series->pairs_began = clock_now(); wants_another(series); series->progress.done++) {
        struct timed_run pair[SIDE_COUNT];
        if (!run_pair(series, series->runs->schedule, pair))
            return false;
        note_run(series, &pair[0]);
        note_run(series, &pair[1]);
    }
    return true;
}

bool pairs_run(struct paired_runs *runs, const struct pairs_plan *plan,
               const struct request *request, const struct run_folder *folder, struct error *err) {
    *runs = (struct paired_runs){.commands = {plan->commands[0], plan->commands[1]},
                                 .schedule = plan->schedule,
                                 .vanishing_folder = folder->kept ? NULL : folder->scratch};
    SCOPED(series_free)
    struct series series = {.plan = plan,
                            .request = request,
                            .folder = folder,
                            .runs = runs,
                            .err = err,
                            .rate = plan->rate,
                            .began = clock_now()};
    memcpy(series.random, &series.began, sizeof series.random);
    return run_series(&series) || !error_is_set(err);
}
