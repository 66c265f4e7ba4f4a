// The `profq ...` line that asks a question of the same files, with the same request.
#pragma once

#include "engine/session.h"

struct suggestion {
    const char *command; // ready for a shell
    const char *reason;
};

// The parts of the line that the question decides.
struct command_line {
    const char *command;
    const char *function; // the operand before the files; or NULL
    // The command's own, which go before the request's. They are already quoted, with a space
    // before each; or NULL.
    const char *options;
    bool filters_last; // after the options for reading, where no line is ever clipped
};

// Appends the line, quoted for a shell. If an operand looks like an option, the operands go last,
// after "--". Many files become a pattern. False if the line does not run as it is, because PROFILE
// stands in it for a pipe, or for many files that no pattern gives.
bool command_line_spell(const struct command_line *line, const struct request *request,
                        struct profile_files files, struct buffer *out);
