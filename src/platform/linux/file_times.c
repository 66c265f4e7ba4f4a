#include "platform/file_times.h"

#include "platform/clock.h"

#include <fcntl.h>

uint64_t file_modified(const struct stat *status) {
    return clock_nanoseconds(status->st_mtim);
}

uint64_t file_changed(const struct stat *status) {
    return clock_nanoseconds(status->st_ctim);
}

bool file_created(const char *path, time_t *seconds) {
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
        return false;
    *seconds = status.stx_btime.tv_sec;
    return true;
}
