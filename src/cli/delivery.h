// The step that a command ends with: sending its rendered result where the options say, and what
// goes beside it to standard error.
#pragma once

#include "cli/command.h"

// Opens -o, else standard output, and fills in the format and style. Refuses to replace an operand,
// or any file that an option reads. Declare as `SCOPED(rendering_free) struct rendering to = {0}`.
bool delivery_open(struct rendering *to, const struct invocation *invocation);
// Commits the sink, and then prints the asides.
bool delivery_finish(struct rendering *to, const struct invocation *invocation);

// Opens any path with the same refusals.
struct sink *delivery_open_path(const struct invocation *invocation, const char *path);

// The width is the terminal's, else COLUMNS, else 100.
struct text_style delivery_text_style(const struct invocation *invocation, const struct sink *out);

// Both print to standard error, unless --quiet.
void delivery_print_asides(const struct rendering *to, const struct invocation *invocation);
void delivery_print_warnings(const struct invocation *invocation, const struct warnings *warnings);
