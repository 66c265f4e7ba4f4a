// A command is one of these in a file of its own, and one row of the table in commands.c.
#pragma once

#include "cli/options.h"

struct invocation {
    const struct command *command;
    struct request request;
    struct shared_options shared;
    void *settings;         // the command's own, which its options fill
    string_vector operands; // the words that are not options
    bool wants_help;
    struct error *err;
    struct session_store *store; // under `profq mcp`, where queries come from; else NULL
};

struct command {
    const char *name;
    const char *operands;        // for usage: "FUNCTION PROFILE..."
    const char *summary;         // one line, without a full stop
    const char *description;     // a short paragraph, or NULL
    const char *const *examples; // pairs of a command line and what it does; ends with NULL
    bool drop_in;

    size_t min_operands, max_operands; // a maximum of SIZE_MAX is any number
    bool operands_end_options;         // they are a command line, with options of its own
    // Offsets are into the settings. These hide shared options of the same name or letter.
    const struct option *options;
    const void *default_settings; // copied; NULL is all zeros
    size_t settings_size;
    enum option_groups shared_groups;
    size_t default_top;

    // On failure sets the invocation's error. A gate that fails sets STATUS_GATE_FAILED, after the
    // result has been written.
    bool (*run)(struct invocation *invocation);
};

// The first is the one that runs when none is named.
extern const struct command *const commands[];
extern const size_t command_count;

// NULL if there is none.
const struct command *command_find(const char *name);

// Whether the command takes this shared option, and has none of its own by that name.
bool command_takes(const struct command *command, const struct option_group *group,
                   const struct option *option);

// Fills a zeroed invocation that has `err` set. Its strings point into `words`.
bool invocation_parse(struct invocation *invocation, char *const *words, size_t count);
void invocation_free(struct invocation *invocation);

// Prints the error, if it is set, and returns the exit code.
int command_report(const struct error *err);
