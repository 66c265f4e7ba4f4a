#include "record/recorder.h"

#include "output/convert/writers.h"
#include "platform/clock.h"
#include "record/collector.h"
#include "record/gatherer.h"
#include "record/runtimes.h"

#include <signal.h>

enum { UNWIND_EVERY = 20 * NANOSECONDS_PER_MILLISECOND, SIGNAL_STATUS = 128, CLOCK_LOOKS = 256 };

struct recorder {
    const struct session *base;
    struct buffer program; // as typed, or the name of the attached process
    struct process process;
    struct feed feed;
    struct gatherer gatherer;
    struct collector *collector; // NULL if unsampled
    struct runtimes runtimes;
    struct record_clock clock;
    uint64_t cut_at; // 0 until it is cut
    bool end_is_told;
};

const char *sampler_name(enum sampler_kind kind) {
    static const char *const names[] = {"none", "perf_event_open", "ptrace"};
    return names[kind];
}

int record_exit_status(const struct record_outcome *outcome) {
    return outcome->end.signal ? SIGNAL_STATUS + outcome->end.signal : outcome->end.code;
}

bool record_check_exit(const struct record_outcome *outcome, const char *command,
                       struct error *err) {
    const struct process_end *end = &outcome->end;
    if (end->signal)
        return error_set(err, STATUS_COMMAND_FAILED, "'%s' was ended by signal %d (%s)", command,
                         end->signal, strsignal(end->signal));
    return !end->code ||
           error_set(err, STATUS_COMMAND_FAILED, "'%s' exited with %d", command, end->code);
}

bool record_check_weight(const char *weight, struct error *err) {
    LOCAL_BUFFER(names);
    for (size_t i = 0; weight && i < RECORD_WEIGHTS; i++) {
        if (strcmp(weight, record_weights[i].name) == 0)
            return true;
        buffer_printf(&names, "%s%s", i ? ", " : "", record_weights[i].name);
    }
    return !weight || error_set(err, STATUS_USAGE, "a recording has no weight '%s'; it has %s",
                                weight, buffer_string(&names));
}

bool record_check_rate(size_t rate, struct error *err) {
    return (rate && rate <= RECORD_RATE_MAX) ||
           error_set(err, STATUS_USAGE, "--rate: %zu is not from 1 to %d", rate, RECORD_RATE_MAX);
}

bool record_parse_time(const char *option, const char *spelled, uint64_t *nanoseconds,
                       struct error *err) {
    double time = 0;
    if (!spelled)
        return true;
    if (!(parse_time(text_of(spelled), &time) && time >= 1))
        return error_set(err, STATUS_USAGE, "%s: '%s' is not a time such as 500ms, 30s or 5m",
                         option, spelled);
    *nanoseconds = (uint64_t)MIN(time, 0x1p62);
    return true;
}

struct session *record_base_new(const struct request *request, struct error *err) {
    struct request whole = *request;
    whole.selection = (struct selection){0};
    whole.symbols.no_inline = false;
    return session_new(&whole, KEEP_EVERYTHING, err);
}

static bool refuse_command(const struct recorder *recorder, int code, struct error *err) {
    return error_set(err, STATUS_COMMAND_FAILED, "cannot run '%s': %s",
                     buffer_string(&recorder->program), strerror(code));
}

static bool hold_command(struct recorder *recorder, const struct record_options *options,
                         struct error *err) {
    const char *const in_shell[] = {"/bin/sh", "-c", options->shell_line, NULL};
    struct launch_command command = options->command;
    if (options->shell_line)
        command.arguments = in_shell;
    buffer_add_string(&recorder->program, command.arguments[0]);
    SCOPED(vector_free) string_vector environment = {0};
    VECTOR_EACH (variable, &command.environment) {
        VECTOR_PUSH(&environment, *variable);
    }
    if (!options->unsampled && !options->native_only)
        runtimes_ask(&recorder->runtimes, &environment);
    command.environment = environment;
    int code = launch_hold(&recorder->process, &command);
    return !code || refuse_command(recorder, code, err);
}

static bool find_process(struct recorder *recorder, uint32_t id, struct error *err) {
    uint32_t pid = proc_process_of(id);
    if (!pid)
        return error_set(err, STATUS_BAD_INPUT, "there is no process %" PRIu32, id);
    process_adopt(&recorder->process, pid);
    proc_name((struct thread_ids){pid, pid}, &recorder->program);
    return true;
}

static bool prepare(struct recorder *recorder, const struct record_options *options,
                    struct error *err) {
    if (!options->unsampled && !registers_architecture())
        return error_set(err, STATUS_NO_RESOURCE, "profq records only on 64-bit x86 and Arm");
    if (options->attach ? !find_process(recorder, options->attach, err)
                        : !hold_command(recorder, options, err))
        return false;
    uint64_t interval =
        NANOSECONDS_PER_SECOND / (options->rate ? options->rate : RECORD_RATE_DEFAULT);
    struct gatherer *gatherer = &recorder->gatherer;
    gatherer->task =
        (struct sampler_task){&recorder->process, &recorder->feed, interval, options->at_once};
    gatherer->unsampled = options->unsampled;
    if (!gatherer_start(gatherer, err))
        return false;
    if (options->unsampled)
        return true;
    recorder->collector = collector_new(recorder->base, interval, gatherer->gaps.kernel, err);
    if (recorder->collector)
        recorder->collector->times.has_all_switches = gatherer->kind == SAMPLER_PERF_EVENT;
    return recorder->collector;
}

struct recorder *recorder_start(const struct session *base, const struct record_options *options,
                                struct error *err) {
    struct recorder *recorder = NEW(struct recorder);
    recorder->base = base;
    recorder->feed = (struct feed){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (!prepare(recorder, options, err))
        recorder_drop(&recorder);
    return recorder;
}

bool recorder_go(struct recorder *recorder, struct error *err) {
    recorder->clock.zero = clock_now();
    if (recorder->collector)
        recorder->collector->clock = recorder->clock;
    int code = recorder->process.is_child ? launch_release(&recorder->process) : 0;
    return !code || refuse_command(recorder, code, err);
}

bool recorder_has_ended(const struct recorder *recorder) {
    return recorder->gatherer.done.is_given;
}

bool recorder_wants_terminal(const struct recorder *recorder) {
    return !recorder_has_ended(recorder) && process_wants_terminal(&recorder->process);
}

void recorder_signal(struct recorder *recorder, int number) {
    if (recorder->process.is_child && !recorder_has_ended(recorder))
        process_signal(&recorder->process, number);
}

void recorder_pause(struct recorder *recorder) {
    if (recorder_has_ended(recorder))
        return;
    recorder_signal(recorder, SIGSTOP);
    struct observation pause = {.kind = SEEN_PAUSE, .time = clock_now()};
    record_clock_pause(&recorder->clock, pause.time);
    feed_put(&recorder->feed, &pause);
}

void recorder_resume(struct recorder *recorder) {
    if (recorder_has_ended(recorder))
        return;
    struct observation resume = {.kind = SEEN_RESUME, .time = clock_now()};
    record_clock_resume(&recorder->clock, resume.time);
    feed_put(&recorder->feed, &resume);
    recorder_signal(recorder, SIGCONT);
}

void recorder_cut(struct recorder *recorder) {
    recorder->cut_at = recorder->cut_at ? recorder->cut_at : clock_now();
}

// Stops at `deadline`, so that a backlog cannot keep the caller from its own duties.
static void unwind_gathered(struct recorder *recorder, uint64_t deadline) {
    struct observation seen;
    for (size_t taken = 1; feed_take(&recorder->feed, &seen); taken++) {
        runtimes_notice(&recorder->runtimes, &seen);
        if (recorder->collector && (!recorder->cut_at || seen.time <= recorder->cut_at))
            collector_take(recorder->collector, &seen);
        if (taken % CLOCK_LOOKS == 0 && clock_now() > deadline)
            return;
    }
}

// False if there is nothing to wait for, or an end that the caller has not been told of.
static bool list_running(struct recorder *const *recorders, size_t count,
                         const struct notice **notices) {
    bool any_running = false, any_news = false;
    for (size_t i = 0; i < count; i++) {
        struct recorder *recorder = recorders[i];
        bool has_ended = recorder_has_ended(recorder);
        notices[i] = has_ended ? NULL : &recorder->gatherer.done;
        any_running |= !has_ended;
        any_news |= has_ended && !recorder->end_is_told;
        recorder->end_is_told = has_ended;
    }
    return any_running && !any_news;
}

void recorders_wait(struct recorder *const *recorders, size_t count, uint64_t timeout) {
    OWNED const struct notice **notices = NEW_ARRAY(const struct notice *, count);
    uint64_t now = clock_now(), deadline = now + MIN(timeout, UINT64_MAX - now);
    while (list_running(recorders, count, notices) && now < deadline) {
        for (size_t i = 0; i < count; i++)
            unwind_gathered(recorders[i], MIN(deadline, clock_now() + UNWIND_EVERY));
        now = clock_now();
        if (!notices_await(notices, count, MIN(deadline - MIN(deadline, now), UNWIND_EVERY)))
            return;
        now = clock_now();
    }
}

static void warn_of_ptrace(const struct recorder *recorder) {
    LOCAL_BUFFER(refusal);
    gatherer_explain_refusal(&recorder->gatherer, &refusal);
    warnings_add(&recorder->collector->builder.profile->warnings, "ptrace-sampler",
                 "sampled through ptrace, which slows the program, can make a system call fail "
                 "with EINTR, and keeps debuggers and setuid programs from working (%s)",
                 buffer_string(&refusal));
}

struct session *recorder_finish(struct recorder *recorder, const char *const *path,
                                struct record_outcome *outcome, struct error *err) {
    const struct process *process = &recorder->process;
    recorder_cut(recorder);
    gatherer_stop(&recorder->gatherer);
    if (process->has_ended)
        recorder->cut_at = MIN(recorder->cut_at, process->ended_at);
    *outcome =
        (struct record_outcome){.sampler = recorder->gatherer.kind,
                                .has_exited = process->is_child && process->has_ended,
                                .end = process->end,
                                .wall_time = record_clock_read(&recorder->clock, recorder->cut_at),
                                .lost = recorder->gatherer.gaps.lost};
    if (!recorder->collector)
        return NULL;
    feed_end(&recorder->feed);
    unwind_gathered(recorder, UINT64_MAX);
    if (outcome->sampler == SAMPLER_PTRACE)
        warn_of_ptrace(recorder);
    struct recording_facts facts = {.path = *path,
                                    .product = text_base_name(buffer_text(&recorder->program)).data,
                                    .sampler = sampler_name(outcome->sampler),
                                    .duration = outcome->wall_time,
                                    .gaps = recorder->gatherer.gaps};
    struct profile *profile = collector_finish(&recorder->collector, &facts, err);
    runtimes_clean_up(&recorder->runtimes); // now, since printing may end profq by SIGPIPE
    struct profile_files files = {.paths = path, .count = 1};
    return profile ? session_adopt_beside(recorder->base, files, profile) : NULL;
}

void recorder_drop(struct recorder **handle) {
    struct recorder *recorder = *handle;
    if (!recorder)
        return;
    gatherer_free(&recorder->gatherer);
    process_close(&recorder->process);
    collector_drop(&recorder->collector);
    runtimes_clean_up(&recorder->runtimes);
    feed_free(&recorder->feed);
    buffer_free(&recorder->program);
    memory_free(recorder);
    *handle = NULL;
}

bool recording_save(const struct session *session, struct sink *out, struct error *err) {
    SCOPED(subset_drop)
    struct subset *whole = subset_new(session->profile, &(struct selection){0},
                                      &session->request.read.input.limits, err);
    if (!whole)
        return false;
    SCOPED(warnings_free) struct warnings warnings = {0};
    write_firefox(&(struct conversion){.subset = whole, .out = out, .warnings = &warnings});
    return sink_commit(out, err);
}
