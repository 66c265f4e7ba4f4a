// The `profq ...` line that asks a question of the same files, with the same request.
#pragma once

#include "engine/session.h"

// The parts of the line that the question decides.
struct command_line {
    const char *command;
    const char *function; // the operand before the files; or NULL
    // Both are already quoted, have a space before each option, and may be NULL.
    const char *options;       // the command's own, which go before the request's
    const char *added_options; // changes to the request, which go last so that they win
    bool filters_last;         // after the options for reading, where no line is ever clipped
};

// Appends the line, quoted for a shell. If an operand looks like an option, the operands go last,
// after "--". Many files become a pattern. False if the line does not run as it is, because PROFILE
// stands in it for a pipe, or for many files that no pattern gives.
bool command_line_spell(const struct command_line *line, const struct request *request,
                        struct profile_files files, struct buffer *out);
