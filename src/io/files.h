// Opening the files that a profile names, which may be anything.
#pragma once

#include "base/common.h"

// A read-only descriptor, or -1 with errno set. A device, pipe or folder is never opened.
int file_open_regular(const char *path);
bool file_is_regular(const char *path);
// Whether both exist and are one file, under whatever names.
bool file_is_same(const char *a, const char *b);
// The process remembers every regular file that it has opened for reading, so that no output can
// replace one. file_open_regular calls the first itself. Any thread may call either.
struct stat;
void file_note_read(const struct stat *status);
bool file_was_read(const char *path);
// strerror, knowing what file_open_regular means by its codes.
const char *file_error_text(int code);
