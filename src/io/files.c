#include "io/files.h"

#include "base/hash.h"
#include "io/file_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOT_REGULAR = ENODEV };

static struct {
    pthread_mutex_t lock;
    struct id_map identities;
} files_read = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t identity_of(const struct stat *status) {
    return hash_pair((uint64_t)status->st_dev, status->st_ino);
}

void file_note_read(const struct stat *status) {
    pthread_mutex_lock(&files_read.lock);
    *id_map_at(&files_read.identities, identity_of(status)) = S_ISREG(status->st_mode);
    pthread_mutex_unlock(&files_read.lock);
}

bool file_was_read(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    pthread_mutex_lock(&files_read.lock);
    bool was_read = id_map_get(&files_read.identities, identity_of(&status));
    pthread_mutex_unlock(&files_read.lock);
    return was_read;
}

int file_open_regular(const char *path) {
    file_watch_note(path);
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    if (S_ISREG(status.st_mode)) {
        // Checked again after opening, since the path may have changed in between.
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0)
            return fd;
        if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
            file_note_read(&status);
            return fd;
        }
        close(fd);
    }
    errno = NOT_REGULAR;
    return -1;
}

bool file_is_regular(const char *path) {
    file_watch_note(path);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_error_text(int code) {
    return code == NOT_REGULAR ? "not a regular file" : strerror(code);
}
