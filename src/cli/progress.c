#include "cli/progress.h"

#include "base/rescue.h"
#include "model/numbers.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 1000, REDRAW_MS = 200 };

#define ERASE_LINE "\r\033[K"

static void erase(void *context) {
    (void)context;
    ssize_t ignored = write(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE));
    (void)ignored;
}

void progress_draw(const char *line) {
    if (line)
        fprintf(stderr, ERASE_LINE "profq: %s", line);
    else
        erase(NULL);
}

// Returns false once it is time to stop.
static bool wait_for(struct progress *progress, long milliseconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += milliseconds * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&progress->lock);
    while (!progress->stopping &&
           pthread_cond_timedwait(&progress->stop_signal, &progress->lock, &until) == 0)
        continue;
    bool going = !progress->stopping;
    pthread_mutex_unlock(&progress->lock);
    return going;
}

static void draw(struct progress *progress) {
    double read = (double)atomic_load(&progress->bytes_read);
    double expected = (double)progress->bytes_expected;
    if (expected == 0)
        fprintf(stderr, ERASE_LINE "profq: reading, %s so far",
                number_weight(read, UNIT_BYTES).text);
    else if (read < expected)
        fprintf(stderr, ERASE_LINE "profq: reading, %.0f%% of %s", 100 * read / expected,
                number_weight(expected, UNIT_BYTES).text);
    else
        fputs(ERASE_LINE "profq: finding symbols", stderr);
}

static void show(void *context) {
    struct progress *progress = context;
    if (!wait_for(progress, FIRST_DELAY_MS))
        return;
    struct rescue rescue = {.undo = erase};
    rescue_add(&rescue);
    do
        draw(progress);
    while (wait_for(progress, REDRAW_MS));
    rescue_remove(&rescue);
    erase(NULL);
}

// 0 if any is a pipe.
static uint64_t total_size(const char *const *paths, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0 || !S_ISREG(status.st_mode))
            return 0;
        total += (uint64_t)status.st_size;
    }
    return total;
}

void progress_start(struct progress *progress, const char *const *paths, size_t count) {
    if (!isatty(STDERR_FILENO))
        return;
    progress->bytes_expected = total_size(paths, count);
    progress->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    progress->stop_signal = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    task_start(&progress->task, show, progress);
}

void progress_stop(struct progress *progress) {
    if (!progress->task.running)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->stopping = true;
    pthread_cond_signal(&progress->stop_signal);
    pthread_mutex_unlock(&progress->lock);
    task_join(&progress->task);
}
