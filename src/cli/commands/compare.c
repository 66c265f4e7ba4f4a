// profq compare: runs two commands in pairs, and says what changed beyond noise.
#include "output/results/compare.h"
#include "base/time_units.h"
#include "cli/diff_options.h"
#include "cli/loading.h"
#include "cli/progress.h"
#include "platform/host.h"
#include "platform/signals.h"
#include "record/pairs.h"
#include "record/recorder.h"

#include <signal.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, REDRAW_EVERY = 200 * NANOSECONDS_PER_MILLISECOND };
static const size_t UNSET = SIZE_MAX;

struct settings {
    struct diff_settings diff;
    const char *max_time, *prepare, *keep;
    size_t runs, warm_ups, rate;
    bool shell, together, turns, native_only;
};

struct watcher {
    const struct pairs_plan *plan;
    bool shows_progress;
    uint64_t next_drawing;
    int signal; // that ended the runs, or 0
};

static void draw(struct watcher *watcher, const struct pairs_progress *progress) {
    const struct pairs_plan *plan = watcher->plan;
    LOCAL_BUFFER(line);
    buffer_printf(&line, progress->is_warming_up ? "warm-up %zu" : "pair %zu", progress->done + 1);
    if (plan->pairs && !progress->is_warming_up)
        buffer_printf(&line, " of %zu", plan->pairs);
    buffer_printf(&line, ", %" PRIu64 " s", progress->elapsed / NANOSECONDS_PER_SECOND);
    if (plan->max_time)
        buffer_printf(&line, " of %g s", (double)plan->max_time / NANOSECONDS_PER_SECOND);
    progress_draw(line.data);
    watcher->next_drawing = progress->elapsed + REDRAW_EVERY;
}

static bool watch(const struct pairs_progress *progress, void *context) {
    struct watcher *watcher = context;
    struct caught_signal caught = signals_take();
    watcher->signal = caught.asks_to_end ? caught.number : watcher->signal;
    if (watcher->shows_progress && progress->elapsed >= watcher->next_drawing)
        draw(watcher, progress);
    return !watcher->signal;
}

static bool make_plan(const struct invocation *invocation, struct pairs_plan *plan) {
    const struct settings *settings = invocation->settings;
    struct error *err = invocation->err;
    uint64_t max_time =
        settings->runs == UNSET ? (uint64_t)DEFAULT_SECONDS * NANOSECONDS_PER_SECOND : 0;
    if (!record_parse_time("--max-time", settings->max_time, &max_time, err))
        return false;
    if (!settings->runs)
        return error_set(err, STATUS_USAGE, "--runs needs at least 1");
    if (settings->rate != UNSET && !record_check_rate(settings->rate, err))
        return false;
    *plan = (struct pairs_plan){
        .commands = {invocation->operands.items[0], invocation->operands.items[1]},
        .prepare = settings->prepare,
        .in_shell = settings->shell,
        .native_only = settings->native_only,
        .schedule = settings->turns      ? SCHEDULE_SHORT_TURNS
                    : settings->together ? SCHEDULE_ONE_CORE
                                         : SCHEDULE_IN_TURN,
        .warm_ups = settings->warm_ups,
        .pairs = settings->runs == UNSET ? 0 : settings->runs,
        .max_time = max_time,
        .rate = settings->rate == UNSET ? 0 : (unsigned)settings->rate,
        .watch = watch};
    return true;
}

// Sets the weight. Unlike the number of samples, CPU time also holds what was spent in a kernel
// that may not be sampled.
static bool check_request(struct invocation *invocation, const struct pairs_plan *plan) {
    struct selection *selection = &invocation->request.selection;
    bool write_profiles;
    if (!pairs_check(plan, &write_profiles, invocation->err) ||
        !selection_check(selection, &invocation->request.read.input.limits, invocation->err))
        return false;
    if (write_profiles)
        return true;
    selection->weight = selection->weight ? selection->weight : "cpu";
    return record_check_weight(selection->weight, invocation->err);
}

static bool answer(const struct invocation *invocation, const struct paired_runs *runs,
                   struct run_folder *folder, struct rendering *to) {
    const struct diff_settings *settings = &((const struct settings *)invocation->settings)->diff;
    struct comparison_question sides = {.options = settings->options,
                                        .keep_runs = diff_settings_draw(settings)};
    sides.options.paired = true;
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        sides.sides[side] = (struct profile_files){.paths = runs->profiles[side].items,
                                                   .count = runs->profiles[side].len};
    SCOPED(comparison_free) struct comparison comparison = {0};
    SCOPED(compare_result_free) struct compare_result result = {0};
    if (!load_comparison(&comparison, invocation, sides) ||
        !compare_answer(&result, runs, &comparison, diff_settings_question(settings, invocation),
                        invocation->err))
        return false;
    run_folder_close(folder); // now, since printing may end profq by SIGPIPE
    if (diff_settings_draw(settings))
        compare_render_picture(&result, &settings->picture, to);
    else
        compare_render(&result, to);
    return delivery_finish(to, invocation) && diff_enforce(&result.diff, invocation->err);
}

// Ctrl-C asks for the answer so far. `watcher->signal` is left set if profq is to end by it.
static bool run_and_answer(const struct invocation *invocation, struct watcher *watcher,
                           struct rendering *to) {
    const struct settings *settings = invocation->settings;
    SCOPED(run_folder_close) struct run_folder folder = {0};
    SCOPED(paired_runs_free) struct paired_runs runs = {0};
    bool has_run = run_folder_open(&folder, settings->keep, invocation->err) &&
                   pairs_run(&runs, watcher->plan, &invocation->request, &folder, invocation->err);
    if (watcher->shows_progress)
        progress_draw(NULL);
    if (watcher->signal == SIGINT && paired_runs_count(&runs) >= PAIRS_MIN)
        watcher->signal = 0;
    return has_run && !watcher->signal && answer(invocation, &runs, &folder, to);
}

static bool run(struct invocation *invocation) {
    if (!host_can_record())
        return error_set(invocation->err, STATUS_NO_RESOURCE,
                         "compare needs Linux; here, profile each command several times and give "
                         "the files to 'profq diff'");
    struct settings *settings = invocation->settings;
    struct pairs_plan plan = {0};
    // Opened first, so that a bad destination does not cost the runs.
    SCOPED(rendering_free) struct rendering to = {0};
    if (!make_plan(invocation, &plan) || !check_request(invocation, &plan) ||
        !diff_settings_finish(&settings->diff, invocation, &to) ||
        (!to.out && !delivery_open(&to, invocation)))
        return false;
    struct watcher watcher = {.plan = &plan,
                              .shows_progress = !invocation->shared.quiet && isatty(STDERR_FILENO)};
    plan.context = &watcher;
    signals_catch();
    bool answered = run_and_answer(invocation, &watcher, &to);
    signals_restore();
    struct caught_signal late = signals_take(); // while the profiles were read
    if (watcher.signal || (late.asks_to_end && late.number != SIGINT))
        raise(watcher.signal ? watcher.signal : late.number);
    return answered;
}

#define AT(member) offsetof(struct settings, member)

static const struct option options[] = {
    {"max-time", 0, OPTION_TEXT, AT(max_time), "TIME", "run pairs for this long (default 30s)"},
    {"runs", 0, OPTION_COUNT, AT(runs), "N", "run each command N times"},
    {"warmup", 0, OPTION_COUNT, AT(warm_ups), "N",
     "pairs that come first and do not count (default 1)"},
    {"together", 0, OPTION_FLAG, AT(together), NULL,
     "run both at once and compare CPU time, which has far less noise"},
    {"turns", 0, OPTION_FLAG, AT(turns), NULL, "the same, but always in short turns on all cores"},
    {"prepare", 0, OPTION_TEXT, AT(prepare), "COMMAND",
     "have a shell run this before each run, untimed"},
    {"shell", 0, OPTION_FLAG, AT(shell), NULL,
     "have /bin/sh run the commands, for pipes and redirections"},
    {"keep", 0, OPTION_TEXT, AT(keep), "DIR", "keep each run's profile in this folder"},
    {"rate", 0, OPTION_COUNT, AT(rate), "HZ",
     "samples for each second of CPU time (default 1000; 8000 on one core)"},
    {"native-only", 0, OPTION_FLAG, AT(native_only), NULL,
     "do not ask Node and Python to name their functions"},
    {"paired", 0, OPTION_FLAG, AT(diff.options.paired), NULL, "as for diff; here it always holds"},
    DIFF_OPTIONS(AT(diff)),
    {0},
};

static const char *const examples[] = {
    "profq compare './old input.txt' './new input.txt'",
    "Wall time, CPU time, peak memory, and the functions that explain a change.",
    "profq compare --together --fail-above 2 ./old ./new",
    "A gate for CI that holds on a busy machine.",
    "profq compare './old -cpuprofile {out}' './new -cpuprofile {out}'",
    "With another profiler, which writes each run's profile to {out}.",
    NULL,
};

const struct command compare_command = {
    .name = "compare",
    .operands = "'OLD COMMAND' 'NEW COMMAND'",
    .summary = "Run two commands in pairs, and show what changed beyond noise",
    .description = "After a warm-up, the commands are sampled in pairs of runs, in random order. "
                   "They get no input, and their output is dropped. If they contain {out}, they "
                   "write their own profiles there. Ctrl-C gives the answer so far.",
    .examples = examples,
    .min_operands = SIDE_COUNT,
    .max_operands = SIDE_COUNT,
    .options = options,
    .default_settings =
        &(const struct settings){
            .diff = DIFF_DEFAULTS, .runs = SIZE_MAX, .warm_ups = 1, .rate = SIZE_MAX},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 10,
    .run = run,
};
