#include "platform/file_times.h"

#include "platform/clock.h"

uint64_t file_modified(const struct stat *status) {
    return clock_nanoseconds(status->st_mtimespec);
}

uint64_t file_changed(const struct stat *status) {
    return clock_nanoseconds(status->st_ctimespec);
}

bool file_created(const char *path, time_t *seconds) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *seconds = status.st_birthtime;
    return *seconds > 0;
}
