// The times of a file that each system keeps in its own way.
#pragma once

#include "base/common.h"

#include <sys/stat.h>

// In nanoseconds, for telling whether a file has changed.
uint64_t file_modified(const struct stat *status);
// The same for its content or its status. Unlike the other, this time cannot be set.
uint64_t file_changed(const struct stat *status);
// False if the file system does not say.
bool file_created(const char *path, time_t *seconds);
