// For a process that keeps what it has read: whether any file that it looked for has since changed,
// appeared or gone. Process-wide.
#pragma once

#include "base/common.h"

// From now on paths are noted, and only regular files are inputs, since nothing tells whether a
// pipe would give the same again. Call it before any thread starts.
void file_watch_begin(void);
bool file_watch_is_on(void);

// Call before looking at the file. Does nothing unless the watch is on. Any thread may call it.
void file_watch_note(const char *path);

bool file_watch_sees_change(void);
