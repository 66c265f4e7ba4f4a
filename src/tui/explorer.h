// The terminal explorer. Keys become actions (actions.h), actions change its state (state.h), and
// the state is drawn: the frame by layout.c, and the middle by one of the screens.
#pragma once

#include "base/buffer.h"
#include "select/subset.h"
#include "tui/terminal.h"

// All that the user can change about which figures are shown.
struct choice {
    struct selection selection;
};

// The outcome of a choice. It belongs to the host, and lasts until two more choices succeed.
struct shown {
    const struct subset *subset;
    const struct warnings *warnings;
};

// The parts of a command line that a screen decides.
struct screen_command {
    const char *name;
    const char *function;  // the first operand, or NULL
    struct buffer options; // each after a space
    bool reads_sources;
};

// What the explorer needs of the program around it.
struct explorer_host {
    void *context;
    // Selects anew. When it fails, nothing has changed.
    bool (*choose)(void *context, const struct choice *choice, struct shown *shown,
                   struct error *err);
    // Returns, at no cost, to the outcome before the last `choose` that succeeded. Only once.
    struct shown (*take_back)(void *context);
    // Appends the whole command line, quoted for a shell.
    void (*spell)(void *context, const struct choice *choice, const struct screen_command *command,
                  struct buffer *out);
    const struct limits *limits;
    const string_vector *source_paths;
    bool full_names;
    bool may_use_threads;
};

// Runs on an entered terminal until the user quits, and then appends the last screen's command.
// False if the terminal went away instead. `shown` is the outcome of `first`.
bool explorer_run(struct terminal *terminal, const struct explorer_host *host,
                  const struct choice *first, struct shown shown, struct buffer *command);
