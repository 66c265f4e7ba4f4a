// Runs one command under the sampler, or watches a running process, and makes a profile of it.
//
//     recorder = recorder_start(base, &options, err);    the command is held before its exec
//     recorder_go(recorder, err);
//     while (!recorder_has_ended(recorder))
//         recorders_wait(&recorder, 1, timeout);
//     session = recorder_finish(recorder, &path, &outcome, err);
//     recorder_drop(&recorder);
//
// Each recorder has a thread that only gathers. Stacks are unwound in recorders_wait, so recorders
// that are called from one thread can run at once and share a naming.
#pragma once

#include "engine/session.h"
#include "io/sink.h"
#include "platform/launch.h"

enum { RECORD_RATE_DEFAULT = 1000, RECORD_RATE_MAX = 20000 };

// Zeros are the defaults. All is copied or used by recorder_start.
struct record_options {
    struct launch_command command;
    const char *shell_line; // if set, /bin/sh runs it in place of the command's arguments
    uint32_t attach;        // if set, this process is watched and no command is run
    unsigned rate;          // samples for each second of CPU time
    bool unsampled;         // only run and measure it; there will be no profile
    bool native_only;       // do not ask Node and Python to name their functions
    unsigned at_once;       // how many recorders will run together, and share locked memory
};

enum sampler_kind { SAMPLER_NONE, SAMPLER_PERF_EVENT, SAMPLER_PTRACE };

// "none", "perf_event_open" or "ptrace".
const char *sampler_name(enum sampler_kind kind);

struct record_outcome {
    enum sampler_kind sampler;
    bool has_exited; // the command, so that `end` is known; never for an attached process
    struct process_end end;
    uint64_t wall_time; // nanoseconds from recorder_go to the end, without pauses
    uint64_t lost;      // samples and other records that the kernel had no room for
};

// As a shell would give it: the exit code, or 128 plus the signal.
int record_exit_status(const struct record_outcome *outcome);
// For a command that exited with other than 0, sets STATUS_COMMAND_FAILED and returns false.
bool record_check_exit(const struct record_outcome *outcome, const char *command,
                       struct error *err);

// Fails unless `weight` is NULL or one that recordings have.
bool record_check_weight(const char *weight, struct error *err);

bool record_check_rate(size_t rate, struct error *err);
// Leaves `nanoseconds` as it is if `spelled` is NULL.
bool record_parse_time(const char *option, const char *spelled, uint64_t *nanoseconds,
                       struct error *err);

// A base for recordings that keep everything, whatever the request selects.
struct session *record_base_new(const struct request *request, struct error *err);

struct recorder;

// `base` comes from session_new, need not be loaded, and must outlive the recorder and its session.
// It gives the naming, the default weight and what to keep; KEEP_EVERYTHING suits recording_save.
// It may be NULL if `unsampled`. NULL sets `err`.
struct recorder *recorder_start(const struct session *base, const struct record_options *options,
                                struct error *err);
// Lets the command run. Sets STATUS_COMMAND_FAILED if it cannot be started.
bool recorder_go(struct recorder *recorder, struct error *err);

// Stop and continue the command, with its descendants if it has its `own_group`. The time between
// is in no weight, and not in the wall time.
void recorder_pause(struct recorder *recorder);
void recorder_resume(struct recorder *recorder);
// Does nothing to an attached process, or once the command has ended.
void recorder_signal(struct recorder *recorder, int number);
// Nothing from now on is recorded, though the command may run on.
void recorder_cut(struct recorder *recorder);

// Works through what the recorders have gathered. Returns after `timeout` nanoseconds, when a
// signal handler has run, or as soon as one of them ends; at once if all have.
void recorders_wait(struct recorder *const *recorders, size_t count, uint64_t timeout);
bool recorder_has_ended(const struct recorder *recorder);
// As process_wants_terminal. It would stay stopped for ever.
bool recorder_wants_terminal(const struct recorder *recorder);

// Ends the recording, whether or not the command has ended, and fills in `outcome`. Returns a
// loaded session, whose one file is called `*path`; the pointer and the string must outlive it.
// Returns NULL with no error if `unsampled`.
struct session *recorder_finish(struct recorder *recorder, const char *const *path,
                                struct record_outcome *outcome, struct error *err);
// Kills a command that is still held or has its `own_group`. *recorder may be NULL.
void recorder_drop(struct recorder **recorder);

// Writes the whole of a recorder's session in the Firefox format, and commits the sink.
bool recording_save(const struct session *session, struct sink *out, struct error *err);
