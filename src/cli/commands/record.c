// profq record: samples a program, saves the profile, and prints its summary.
#include "cli/delivery.h"
#include "output/results/ranking.h"
#include "output/results/summary.h"
#include "platform/clock.h"
#include "platform/host.h"
#include "platform/signals.h"
#include "record/recorder.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { SIGNALS_CHECKED_EVERY = 50 * NANOSECONDS_PER_MILLISECOND, SECONDS_TO_END = 2 };

struct record_settings {
    const char *output, *duration;
    size_t attach, rate;
    bool native_only;
};

static bool check(const struct invocation *invocation) {
    const struct record_settings *settings = invocation->settings;
    struct error *err = invocation->err;
    if (!settings->attach == !invocation->operands.len)
        return error_set(err, STATUS_USAGE,
                         "usage: profq record -- COMMAND..., or profq record --attach PID");
    if (settings->attach > INT32_MAX)
        return error_set(err, STATUS_USAGE, "--attach: %zu is not a process id", settings->attach);
    if (!record_check_rate(settings->rate, err))
        return false;
    if (strcmp(settings->output, "-") == 0)
        return error_set(err, STATUS_USAGE, "-o needs a file, since the summary is printed");
    const struct request *request = &invocation->request;
    return record_check_weight(request->selection.weight, err) &&
           selection_check(&request->selection, &request->read.input.limits, err);
}

static struct recorder *start(const struct invocation *invocation, const struct session *base) {
    const struct record_settings *settings = invocation->settings;
    OWNED const char **arguments = NEW_ZEROED(const char *, invocation->operands.len + 1);
    for (size_t i = 0; i < invocation->operands.len; i++)
        arguments[i] = invocation->operands.items[i];
    // Only a person at the command line wants the program's output and the summary in one stream.
    bool shares = invocation->shared.format == FORMAT_TEXT && !invocation->store;
    struct record_options options = {
        .command = {.arguments = arguments, .output = shares ? STREAM_SHARED : STDERR_FILENO},
        .attach = (uint32_t)settings->attach,
        .rate = (unsigned)settings->rate,
        .native_only = settings->native_only};
    return recorder_start(base, &options, invocation->err);
}

// Passes signals on. True if the program has ended, and false if time is up or a signal says so.
static bool watch(struct recorder *recorder, uint64_t duration, bool *was_signalled) {
    uint64_t deadline = clock_now() + duration;
    for (uint64_t now;; recorders_wait(&recorder, 1, MIN(deadline - now, SIGNALS_CHECKED_EVERY))) {
        struct caught_signal caught = signals_take();
        if (caught.asks_to_end)
            recorder_cut(recorder);
        if (caught.number && !caught.from_terminal)
            recorder_signal(recorder, caught.number);
        *was_signalled = caught.asks_to_end;
        now = clock_now();
        if (caught.asks_to_end || recorder_has_ended(recorder) || now >= deadline)
            return !caught.asks_to_end && recorder_has_ended(recorder);
    }
}

// Returns whether the program ended by itself.
static bool record(struct recorder *recorder, uint64_t duration, bool is_attached) {
    bool was_signalled;
    if (watch(recorder, duration, &was_signalled))
        return true;
    recorder_cut(recorder);
    if (!was_signalled)
        recorder_signal(recorder, SIGTERM);
    if (!is_attached)
        watch(recorder, (uint64_t)SECONDS_TO_END * NANOSECONDS_PER_SECOND, &was_signalled);
    return false;
}

struct saved_recording {
    const char *path;
    const struct record_outcome *outcome;
};

static void put_outcome(struct json_writer *json, const void *context) {
    const struct saved_recording *saved = context;
    json_put_string(json, "output", saved->path);
    json_put_string(json, "sampler", sampler_name(saved->outcome->sampler));
    if (saved->outcome->has_exited)
        json_put_integer(json, "exit_status", record_exit_status(saved->outcome));
    else
        json_put_null(json, "exit_status");
    json_put_integer(json, "lost", (int64_t)saved->outcome->lost);
}

static bool print_summary(const struct invocation *invocation, const struct session *session,
                          const struct record_outcome *outcome) {
    const struct record_settings *settings = invocation->settings;
    SCOPED(query_free) struct query query = {0};
    if (!query_open(&query, session, &invocation->request, summary_needs(1), invocation->err))
        return false;
    if (!settings->attach && !outcome->has_exited)
        warnings_add(&query.warnings, "still-running",
                     "'%s' did not end when it was asked to, and is still running",
                     invocation->operands.items[0]);
    struct summary_question question = {.limit = invocation->shared.top,
                                        .counts = format_shows_counts(invocation->shared.format)};
    SCOPED(summary_result_free) struct summary_result result = summary_answer(&query, question);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    if (to.format == FORMAT_JSON)
        summary_render_json(&result, put_outcome,
                            &(struct saved_recording){settings->output, outcome}, &to);
    else
        summary_render(&result, question.limit == SUMMARY_FUNCTION_ROWS ? &to.style : NULL, &to);
    return delivery_finish(&to, invocation);
}

struct saving {
    const struct session *session;
    struct sink *file;
    struct error err;
    bool is_done;
};

static void save(void *context) {
    struct saving *saving = context;
    saving->is_done = recording_save(saving->session, saving->file, &saving->err);
}

// Saving a long recording takes a second, so people get the summary meanwhile. A program gets it
// only once the file is there.
static bool save_and_print(const struct invocation *invocation, struct saving *saving,
                           const struct record_outcome *outcome) {
    struct task task = {0};
    bool meanwhile =
        format_is_for_people(invocation->shared.format) && task_start(&task, save, saving);
    if (!meanwhile)
        save(saving);
    signals_defer_broken_pipe();
    bool printed =
        (meanwhile || saving->is_done) && print_summary(invocation, saving->session, outcome);
    task_join(&task);
    if (!saving->is_done)
        *invocation->err = saving->err;
    return saving->is_done && printed;
}

static bool record_and_save(const struct invocation *invocation, const struct session *base,
                            uint64_t duration, struct sink *file) {
    const struct record_settings *settings = invocation->settings;
    struct error *err = invocation->err;
    SCOPED(recorder_drop) struct recorder *recorder = start(invocation, base);
    if (!recorder || !recorder_go(recorder, err))
        return false;
    if (settings->attach && !settings->duration && !invocation->shared.quiet)
        fprintf(stderr, "profq: recording process %zu; Ctrl-C ends it\n", settings->attach);
    bool ended_by_itself = record(recorder, duration, settings->attach);
    struct record_outcome outcome;
    SCOPED(session_drop)
    struct session *session = recorder_finish(recorder, &settings->output, &outcome, err);
    bool is_saved =
        session &&
        save_and_print(invocation, &(struct saving){.session = session, .file = file}, &outcome);
    recorder_drop(&recorder);
    signals_restore();
    return is_saved && (!ended_by_itself || !outcome.has_exited ||
                        record_check_exit(&outcome, invocation->operands.items[0], err) ||
                        error_append(err, "; its profile is in %s", settings->output));
}

static bool run(struct invocation *invocation) {
    const struct record_settings *settings = invocation->settings;
    uint64_t duration = INT64_MAX;
    if (!host_can_record())
        return error_set(invocation->err, STATUS_NO_RESOURCE,
                         "record needs Linux; here, run 'samply record --save-only COMMAND' and "
                         "give profq its file");
    if (!check(invocation) ||
        !record_parse_time("--duration", settings->duration, &duration, invocation->err))
        return false;
    // Opened first, so that a bad destination does not cost a run.
    SCOPED(sink_drop) struct sink *file = delivery_open_path(invocation, settings->output);
    SCOPED(session_drop)
    struct session *base = file ? record_base_new(&invocation->request, invocation->err) : NULL;
    if (!base)
        return false;
    if (text_ends_with(text_of(settings->output), ".gz"))
        sink_compress(file);
    signals_catch();
    return record_and_save(invocation, base, duration, file);
}

#define AT(member) offsetof(struct record_settings, member)

static const struct option options[] = {
    {"output", 'o', OPTION_TEXT, AT(output), "FILE", "where to save; the default is profq.json.gz"},
    {"attach", 0, OPTION_COUNT, AT(attach), "PID", "record a running process and its descendants"},
    {"duration", 0, OPTION_TEXT, AT(duration), "TIME",
     "stop after this long, as in 30s; a command is sent SIGTERM"},
    {"rate", 0, OPTION_COUNT, AT(rate), "HZ", "samples for each second of CPU time; default 1000"},
    {"native-only", 0, OPTION_FLAG, AT(native_only), NULL,
     "do not ask Node and Python to name their functions"},
    {0},
};

static const char *const examples[] = {
    "profq record -- ./app input.txt",
    "Runs it, saves profq.json.gz, and prints the summary.",
    "profq record --attach 4242 --duration 30s -o server.json.gz",
    "Half a minute of a running server.",
    "profq record --weight wait --mine -- ./app",
    "Where its threads were blocked.",
    NULL,
};

const struct command record_command = {
    .name = "record",
    .operands = "-- COMMAND...",
    .summary = "Sample a program, save its profile, and summarize it",
    .description =
        "Follows threads and child processes, and records waiting too. It needs no perf, "
        "root or frame pointers. Ctrl-C ends it with a whole file. Options that select "
        "samples change the summary, and not the file.",
    .examples = examples,
    .max_operands = SIZE_MAX,
    .operands_end_options = true,
    .options = options,
    .default_settings =
        &(const struct record_settings){.output = "profq.json.gz", .rate = RECORD_RATE_DEFAULT},
    .settings_size = sizeof(struct record_settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = SUMMARY_FUNCTION_ROWS,
    .run = run,
};
