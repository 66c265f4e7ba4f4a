#include "mcp/worker.h"

#include "io/file_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

// A recording gives its program two seconds to end.
enum { GRACE_MILLISECONDS = 3000 };
// Calls that were sent together follow each other sooner, and an agent's next turn comes later.
enum { IDLE_MILLISECONDS = 100 };

bool write_fully(int fd, struct text bytes) {
    while (bytes.len) {
        ssize_t written = write(fd, bytes.data, bytes.len);
        if (written >= 0)
            bytes = text_after(bytes, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static bool read_fully(int fd, void *into, size_t len) {
    for (size_t at = 0; at < len;) {
        ssize_t got = read(fd, (char *)into + at, len - at);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        at += got > 0 ? (size_t)got : 0;
    }
    return true;
}

// The worker leads a process group, which holds the programs that it starts.
static void end_with_server(void *lifeline) {
    char byte;
    read_fully(*(const int *)lifeline, &byte, 1);
    kill(0, SIGTERM);
    poll(NULL, 0, GRACE_MILLISECONDS);
    kill(0, SIGKILL);
}

// The thread takes no signal, since a recording waits for its own.
static bool watch_server(struct task *task, int *lifeline) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    bool started = task_start(task, end_with_server, lifeline);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return started;
}

static bool serve_order(const int *channels, const struct server_options *options,
                        struct session_store *store) {
    size_t len;
    if (!read_fully(channels[CHANNEL_ORDERS], &len, sizeof len))
        return false;
    OWNED char *text = NEW_ARRAY(char, len);
    if (!read_fully(channels[CHANNEL_ORDERS], text, len))
        return false;
    SCOPED(vector_free) VECTOR(char *) words = {0};
    for (char *word = text; word < text + len; word += strlen(word) + 1)
        VECTOR_PUSH(&words, word);
    struct worker_report report = {.is_stale = file_watch_sees_change()};
    if (!report.is_stale) {
        report.status = options->run(words.items, words.len, store, options->context);
        uint64_t bytes = session_store_trim(store, options->cache_bytes);
        report.bytes = store->sessions.len ? bytes : 0;
    }
    return write_fully(channels[CHANNEL_REPORTS], (struct text){(char *)&report, sizeof report});
}

static _Noreturn void serve(int *channels, const struct server_options *options, bool is_frugal) {
    signal(SIGPIPE, SIG_DFL); // which the programs that it runs inherit
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct task watcher = {0};
    if (setpgid(0, 0) != 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(channels[CHANNEL_OUTPUT], STDOUT_FILENO) < 0 ||
        dup2(channels[CHANNEL_ERRORS], STDERR_FILENO) < 0 ||
        !watch_server(&watcher, &channels[CHANNEL_LIFELINE]))
        _exit(STATUS_NO_RESOURCE);
    file_watch_begin();
    struct session_store store = {.is_frugal = is_frugal};
    struct pollfd orders = {.fd = channels[CHANNEL_ORDERS], .events = POLLIN};
    while (serve_order(channels, options, &store))
        if (session_store_has_idle_work(&store) && poll(&orders, 1, IDLE_MILLISECONDS) == 0)
            session_store_start_idle_work(&store);
    kill(0, SIGKILL);
    _exit(STATUS_OK);
}

void worker_close_channels(struct worker *worker) {
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        if (worker->channels[i] >= 0)
            close(worker->channels[i]);
        worker->channels[i] = -1;
    }
}

static bool open_channels(struct worker *ours, struct worker *theirs) {
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        ours->channels[i] = theirs->channels[i] = -1;
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        int ends[2];
        if (pipe(ends) != 0)
            return false;
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        if (i < CHANNEL_REPORTS)
            fcntl(ends[0], F_SETFL, O_NONBLOCK);
        ours->channels[i] = ends[i >= CHANNELS_READ];
        theirs->channels[i] = ends[i < CHANNELS_READ];
    }
    return true;
}

// The server is small and has one thread, so it forks quickly and safely.
bool worker_start(struct worker *worker, const struct server_options *options, bool is_frugal,
                  void (*forget)(void *context), void *context) {
    struct worker theirs;
    worker->pid = open_channels(worker, &theirs) ? fork() : -1;
    int code = errno;
    if (worker->pid <= 0)
        worker_close_channels(worker);
    if (worker->pid == 0) {
        forget(context);
        serve(theirs.channels, options, is_frugal);
    }
    worker_close_channels(&theirs);
    if (worker->pid > 0)
        setpgid(worker->pid, worker->pid); // it may be stopped before it has done so itself
    errno = code;
    return worker->pid > 0;
}

void worker_order(const struct worker *worker, struct text words) {
    int fd = worker->channels[CHANNEL_ORDERS];
    if (write_fully(fd, (struct text){(char *)&words.len, sizeof words.len}))
        write_fully(fd, words);
}

bool worker_read_report(const struct worker *worker, struct worker_report *report) {
    return read_fully(worker->channels[CHANNEL_REPORTS], report, sizeof *report);
}

int worker_stop(struct worker *worker) {
    struct pollfd reports = {.fd = worker->channels[CHANNEL_REPORTS], .events = POLLIN};
    worker->channels[CHANNEL_REPORTS] = -1;
    worker_close_channels(worker);
    poll(&reports, 1, GRACE_MILLISECONDS);
    close(reports.fd);
    kill(-worker->pid, SIGKILL);
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    worker->pid = 0;
    return status;
}
