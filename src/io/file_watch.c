#include "io/file_watch.h"

#include "base/hash.h"
#include "base/string_pool.h"
#include "platform/clock.h"
#include "platform/file_times.h"

#include <pthread.h>

// A file's times come from a clock that ticks, so a second write within one tick may not show.
enum { FINE_TICK = 10 * NANOSECONDS_PER_MILLISECOND, COARSE_TICK = 2 * NANOSECONDS_PER_SECOND };

struct watched_file {
    string_id path;
    uint64_t state;
};

static struct {
    bool is_on, may_miss_change;
    pthread_mutex_t lock;
    struct string_pool paths;
    struct id_map known; // by path
    VECTOR(struct watched_file) files;
} watch = {.lock = PTHREAD_MUTEX_INITIALIZER};

// 0 if there is no such file.
static uint64_t state_of(const char *path, uint64_t *changed) {
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    uint64_t state = hash_pair((uint64_t)status.st_dev, status.st_ino);
    if (!S_ISREG(status.st_mode))
        return state;
    *changed = file_changed(&status);
    return hash_pair(hash_pair(state, (uint64_t)status.st_size), *changed);
}

static bool is_within_tick(uint64_t changed) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    uint64_t now = clock_nanoseconds(time);
    uint64_t tick = changed % NANOSECONDS_PER_SECOND ? FINE_TICK : COARSE_TICK;
    return MAX(now, changed) - MIN(now, changed) < tick;
}

void file_watch_begin(void) {
    watch.is_on = true;
}

bool file_watch_is_on(void) {
    return watch.is_on;
}

void file_watch_note(const char *path) {
    if (!watch.is_on)
        return;
    pthread_mutex_lock(&watch.lock);
    string_id id = string_pool_intern(&watch.paths, text_of(path));
    if (!(*id_map_at(&watch.known, id))++) {
        uint64_t changed = 0;
        VECTOR_PUSH(&watch.files, (struct watched_file){id, state_of(path, &changed)});
        watch.may_miss_change |= is_within_tick(changed);
    }
    pthread_mutex_unlock(&watch.lock);
}

bool file_watch_sees_change(void) {
    uint64_t changed;
    pthread_mutex_lock(&watch.lock);
    bool differs = watch.may_miss_change;
    VECTOR_EACH (file, &watch.files) {
        differs = differs ||
                  state_of(string_pool_get(&watch.paths, file->path).data, &changed) != file->state;
    }
    pthread_mutex_unlock(&watch.lock);
    return differs;
}
