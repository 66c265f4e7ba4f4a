// A command that was typed as one string, and that may name where its profile goes.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "record/recorder.h"

#define PROFILE_PLACEHOLDER "{out}"

// Set the first two members, and zero the rest.
struct run_command {
    const char *line;
    bool in_shell;

    // The rest is private.
    string_vector variables, words;
    struct arena text;
};

static inline bool run_command_writes_profile(const struct run_command *command) {
    return strstr(command->line, PROFILE_PLACEHOLDER);
}

// Unless it is for a shell, splits the line into words as a shell would.
bool run_command_parse(struct run_command *command, struct error *err);
void run_command_free(struct run_command *command);

// What a recorder's options point into.
struct run_words {
    string_vector arguments, environment;
    struct arena text;
};

// Sets what to run, with `profile` for the placeholder and `padding` more bytes of environment.
// `words` starts zeroed.
void run_command_fill(const struct run_command *command, const char *profile, size_t padding,
                      struct run_words *words, struct record_options *options);
void run_words_free(struct run_words *words);
