// A session that has kept more than a question needs, made to look as if it had not. Some results
// say more when there is more, as of CPU time, and must not depend on what was asked before.
#pragma once

#include "engine/session.h"

// Borrows all but a few small arrays from the whole session. It must not move.
struct session_view {
    struct session session;
    struct profile profile;
};

// Whether hiding parts of the session gives just what a load with these options would. They may
// differ from the session's own only in what they keep.
bool session_can_show(const struct session *whole, const struct read_options *wanted);

void session_view_open(struct session_view *view, const struct session *whole, unsigned keep);
void session_view_free(struct session_view *view);
