// One run of a command whose output nobody reads, alone or beside one other.
#pragma once

#include "engine/compare.h"
#include "record/run_command.h"

#include <stdio.h>

// Set the first group of members, and zero the rest. It must not move.
struct timed_run {
    const struct run_command *command;
    const struct session *base;    // NULL leaves it unsampled
    const char *profile;           // where it goes, whoever writes it; NULL if there is none
    size_t padding;                // bytes of environment
    struct record_options options; // but for what to run, and its streams

    struct record_outcome outcome;
    double busy_cores; // the mean number of its threads that ran or were ready to

    // The rest is private.
    struct recorder *recorder;
    FILE *errors;
};

// Is told that time passes, and returns false to have the runs killed.
typedef bool run_watcher(void *context);

// Runs one command, or two at once, and saves their profiles. With `short_turns` only one runs at a
// time. Sets STATUS_COMMAND_FAILED if one fails, and no error if the watcher ended them.
bool timed_runs_do(struct timed_run *runs, size_t count, bool short_turns, run_watcher *watch,
                   void *context, struct error *err);
