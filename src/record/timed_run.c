#include "record/timed_run.h"

#include "io/files.h"
#include "platform/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    WATCH_EVERY = 50 * NANOSECONDS_PER_MILLISECOND,
    TURN = 10 * NANOSECONDS_PER_MILLISECOND,
    ERROR_BYTES_SHOWN = 800,
};

static bool start(struct timed_run *run, struct error *err) {
    run->errors = tmpfile();
    if (!run->errors)
        return error_set(err, STATUS_NO_RESOURCE, "cannot make a temporary file: %s",
                         strerror(errno));
    fcntl(fileno(run->errors), F_SETFD, FD_CLOEXEC);
    struct record_options options = run->options;
    SCOPED(run_words_free) struct run_words words = {0};
    run_command_fill(run->command, run->profile ? run->profile : "", run->padding, &words,
                     &options);
    options.command.input = options.command.output = STREAM_NULL;
    options.command.errors = fileno(run->errors);
    options.command.own_group = true;
    options.unsampled = !run->base;
    run->recorder = recorder_start(run->base, &options, err);
    return run->recorder;
}

// The last lines that it wrote to standard error mostly say why it failed.
static bool append_errors(const struct timed_run *run, struct error *err) {
    char bytes[ERROR_BYTES_SHOWN];
    off_t size = lseek(fileno(run->errors), 0, SEEK_END);
    off_t from = MAX(size - (off_t)sizeof bytes, 0);
    ssize_t len = pread(fileno(run->errors), bytes, sizeof bytes, from);
    struct text rest = {bytes, (size_t)MAX(len, 0)}, line;
    for (bool is_cut = from > 0; rest.len && text_split(&rest, '\n', &line); is_cut = false)
        error_append(err, ERROR_NEW_LINE "  %s%.*s", is_cut ? "..." : "", TEXT_ARG(line));
    return false;
}

// On a busy machine, threads that want several cores may get only one.
static double runnable_time(const struct session *session) {
    SCOPED(subset_drop)
    struct subset *runnable =
        subset_new(session->profile, &(struct selection){.weight = "wall", .on_cpu = true},
                   &session->request.read.input.limits, &(struct error){0});
    return runnable ? runnable->total : 0;
}

static bool save(const struct session *session, const char *path, struct error *err) {
    SCOPED(sink_drop) struct sink *out = sink_open(path, NULL, err);
    if (out)
        sink_compress(out);
    return out && recording_save(session, out, err);
}

static bool finish(struct timed_run *run, struct error *err) {
    SCOPED(session_drop)
    struct session *session = recorder_finish(run->recorder, &run->profile, &run->outcome, err);
    if (run->base && (!session || !save(session, run->profile, err)))
        return false;
    if (!record_check_exit(&run->outcome, run->command->line, err))
        return append_errors(run, err);
    if (run->profile && !file_is_regular(run->profile)) {
        error_set(err, STATUS_COMMAND_FAILED, "'%s' wrote no profile to " PROFILE_PLACEHOLDER,
                  run->command->line);
        return append_errors(run, err);
    }
    double cpu = (double)(run->outcome.end.user_time + run->outcome.end.system_time);
    run->busy_cores =
        fmax(cpu, session ? runnable_time(session) : 0) / (double)MAX(run->outcome.wall_time, 1);
    return true;
}

// Gives the turn to the other, which starts at its first. Returns whose turn it then is.
static size_t pass_turn(struct recorder *const *recorders, size_t turn, size_t *started,
                        struct error *err) {
    if (recorder_has_ended(recorders[!turn]))
        return turn;
    recorder_pause(recorders[turn]);
    if (*started == SIDE_COUNT)
        recorder_resume(recorders[!turn]);
    else
        recorder_go(recorders[(*started)++], err);
    return !turn;
}

static bool run_to_end(const struct timed_run *runs, size_t count, bool short_turns,
                       run_watcher *watch, void *context, struct error *err) {
    struct recorder *recorders[SIDE_COUNT] = {runs[0].recorder,
                                              runs[count - 1].recorder}; // may be one
    size_t started = 0, turn = 0;
    while (started < (short_turns ? 1 : count))
        if (!recorder_go(recorders[started++], err))
            return false;
    while (!recorder_has_ended(recorders[0]) || !recorder_has_ended(recorders[1])) {
        recorders_wait(recorders, started, short_turns ? TURN : WATCH_EVERY);
        for (size_t i = 0; i < started; i++)
            if (recorder_wants_terminal(recorders[i]))
                return error_set(err, STATUS_COMMAND_FAILED,
                                 "'%s' stopped to use the terminal, which it does not get; if it "
                                 "asks for a password, give that beforehand, as with 'sudo -v'",
                                 runs[i].command->line);
        if (short_turns)
            turn = pass_turn(recorders, turn, &started, err);
        if (error_is_set(err) || !watch(context))
            return false;
    }
    return true;
}

bool timed_runs_do(struct timed_run *runs, size_t count, bool short_turns, run_watcher *watch,
                   void *context, struct error *err) {
    bool is_well = true;
    for (size_t i = 0; is_well && i < count; i++) {
        runs[i].options.at_once = (unsigned)count;
        is_well = start(&runs[i], err);
    }
    is_well = is_well && run_to_end(runs, count, short_turns, watch, context, err);
    for (size_t i = 0; i < count; i++) {
        is_well = is_well && finish(&runs[i], err);
        recorder_drop(&runs[i].recorder);
        if (runs[i].errors)
            fclose(runs[i].errors);
    }
    return is_well;
}
