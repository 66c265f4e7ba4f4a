// The terminal explorer. Keys become actions (actions.h), actions change its state (state.h), and
// the state is drawn: the frame by layout.c, and the middle by one of the screens.
#pragma once

#include "engine/session.h"
#include "tui/terminal.h"

// What the session must keep, so that no key needs the files again.
enum { EXPLORER_KEEP = KEEP_ALL_WEIGHTS | KEEP_THREAD_IDS | KEEP_LINES | KEEP_TIMES | KEEP_CPU };

// Starts from the session's selection, and holds the terminal until the user quits. Then appends
// the command line of the last screen.
bool explorer_run(struct terminal *terminal, const struct session *session, struct buffer *command,
                  struct error *err);
