#include "mcp/pool.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNNING_MAX = 4, WAITING_MAX = 1000, CHUNK_BYTES = 64 * 1024, CHUNKS_IN_A_PIPE = 16 };

static void remove_call(struct pool *pool, struct call *call) {
    size_t kept = 0;
    VECTOR_EACH (other, &pool->calls) {
        if (*other != call)
            pool->calls.items[kept++] = *other;
    }
    pool->calls.len = kept;
    reply_target_release(&call->target);
    tool_call_free(&call->asked);
    capture_clear(&call->capture);
    memory_free(call);
}

void pool_add(struct pool *pool, struct reply_target target, const struct tool *tool,
              struct tool_call asked) {
    struct call *call = NEW(struct call);
    *call = (struct call){.target = reply_target_hold(target),
                          .tool = tool,
                          .asked = asked,
                          .capture = {.offset = asked.offset, .limit = pool->options->reply_bytes}};
    VECTOR_PUSH(&pool->calls, call);
    if (pool->calls.len <= WAITING_MAX)
        return;
    reply_tool_error(&call->target, "too many calls are waiting; try again when some are answered");
    remove_call(pool, call);
}

static int vacate(struct slot *slot) {
    int status = worker_stop(&slot->worker);
    if (slot->call)
        slot->call->is_running = false;
    buffer_free(&slot->profiles);
    *slot = (struct slot){0};
    return status;
}

void pool_cancel(struct pool *pool, struct request_id id) {
    VECTOR_EACH (call, &pool->calls) {
        if (!request_id_equal((*call)->target.id, id))
            continue;
        for (struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
            if (slot->call == *call)
                vacate(slot);
        remove_call(pool, *call);
        return;
    }
}

// NULL if none is idle.
static struct slot *longest_idle(struct pool *pool) {
    struct slot *found = NULL;
    for (struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
        if (slot->worker.pid && !slot->call && (!found || slot->last_use < found->last_use))
            found = slot;
    return found;
}

static uint64_t bytes_kept(const struct pool *pool) {
    uint64_t bytes = 0;
    for (const struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
        bytes += slot->bytes;
    return bytes;
}

static void shrink(struct pool *pool, uint64_t bytes) {
    for (struct slot *slot; bytes_kept(pool) > bytes && (slot = longest_idle(pool));)
        vacate(slot);
}

// Calls that run programs name no profile, so they share a slot and never disturb each other.
static struct slot *slot_for(struct pool *pool, const struct call *call) {
    struct slot *vacant = NULL;
    for (struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++) {
        if (!slot->worker.pid)
            vacant = slot;
        else if (text_equal(buffer_text(&slot->profiles), buffer_text(&call->asked.profiles)))
            return slot;
    }
    if (!vacant) {
        vacant = longest_idle(pool);
        vacate(vacant);
    }
    return vacant;
}

static void close_all_channels(void *context) {
    struct pool *pool = context;
    for (struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
        if (slot->worker.pid)
            worker_close_channels(&slot->worker);
}

// False if the call has failed, and is gone.
static bool start(struct pool *pool, struct call *call) {
    struct slot *slot = slot_for(pool, call);
    if (slot->call)
        return true;
    if (!slot->worker.pid) {
        struct worker worker;
        if (!worker_start(&worker, pool->options, call->is_frugal, close_all_channels, pool)) {
            LOCAL_BUFFER(message);
            buffer_printf(&message, "cannot start a process: %s", strerror(errno));
            reply_tool_error(&call->target, message.data);
            remove_call(pool, call);
            return false;
        }
        slot->worker = worker;
        buffer_add(&slot->profiles, buffer_text(&call->asked.profiles));
    }
    slot->call = call;
    call->is_running = true;
    capture_clear(&call->capture);
    worker_order(&slot->worker, buffer_text(&call->asked.words));
    return true;
}

static size_t running_count(const struct pool *pool) {
    size_t count = 0;
    for (const struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
        count += slot->call != NULL;
    return count;
}

void pool_prepare(struct pool *pool, struct pollfd *polled) {
    for (size_t i = 0; i < pool->calls.len && running_count(pool) < RUNNING_MAX;)
        i += pool->calls.items[i]->is_running || start(pool, pool->calls.items[i]);
    for (const struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
        for (size_t channel = 0; channel < CHANNELS_READ; channel++)
            *polled++ = (struct pollfd){
                .fd = slot->worker.pid ? slot->worker.channels[channel] : -1, .events = POLLIN};
}

// Takes all that is in the pipe, but does not follow a program that keeps writing.
static void drain(struct slot *slot, enum worker_channel channel) {
    char bytes[CHUNK_BYTES];
    for (int chunk = 0; chunk < CHUNKS_IN_A_PIPE; chunk++) {
        ssize_t got = read(slot->worker.channels[channel], bytes, sizeof bytes);
        if (got <= 0)
            return;
        if (slot->call)
            (channel == CHANNEL_OUTPUT ? capture_output : capture_errors)(
                &slot->call->capture, (struct text){bytes, (size_t)got});
    }
}

// A caller does not see the server's folder, and may expect what a shell does.
static void explain_paths(const struct buffer *paths, struct buffer *note) {
    for (size_t at = 0; at < paths->len && !note->len; at += strlen(paths->data + at) + 1) {
        const char *path = paths->data + at;
        struct stat status;
        char folder[PATH_MAX];
        if (stat(path, &status) == 0) {
            if (S_ISDIR(status.st_mode))
                buffer_add_string(note, "profq: a folder is not read; list the profiles in it\n");
        } else if (*path == '~' || strpbrk(path, "*?")) {
            buffer_add_string(note, "profq: no shell expands '*' or '~'; list each path in full\n");
        } else if (*path != '/' && getcwd(folder, sizeof folder)) {
            buffer_printf(note, "profq: a relative path starts at the server's folder, %s\n",
                          folder);
        }
    }
}

static void answer(struct pool *pool, struct call *call, int status, int signal_number) {
    LOCAL_BUFFER(note);
    if (status == STATUS_BAD_INPUT)
        explain_paths(&call->asked.profiles, &note);
    else if (!status && !signal_number && !call->capture.total && call->asked.output.len)
        buffer_printf(&note, "profq: the output is in %s\n", call->asked.output.data);
    capture_errors(&call->capture, buffer_text(&note));
    reply_output(&call->target, &call->capture,
                 (struct command_end){status, signal_number, !call->tool->runs_programs,
                                      tool_way_to_less(call->tool)});
    remove_call(pool, call);
}

static void attend_death(struct pool *pool, struct slot *slot) {
    struct call *call = slot->call;
    int end = vacate(slot);
    if (!call)
        return;
    int status = WIFEXITED(end) ? WEXITSTATUS(end) : 0;
    // What was kept for other questions must not fail one that the command line could answer.
    if (status == STATUS_NO_RESOURCE && !call->is_frugal && !call->tool->runs_programs)
        call->is_frugal = true;
    else
        answer(pool, call, status, WIFSIGNALED(end) ? WTERMSIG(end) : 0);
}

static void attend_report(struct pool *pool, struct slot *slot) {
    struct worker_report report;
    if (!worker_read_report(&slot->worker, &report) || !slot->call) {
        attend_death(pool, slot);
        return;
    }
    if (report.is_stale) {
        vacate(slot); // the call goes to a new worker
        return;
    }
    struct call *call = slot->call;
    slot->call = NULL;
    slot->bytes = report.bytes;
    slot->last_use = ++pool->uses;
    if (!report.bytes || report.bytes > pool->options->cache_bytes)
        vacate(slot);
    shrink(pool, pool->options->cache_bytes);
    answer(pool, call, report.status, 0);
}

void pool_attend(struct pool *pool, const struct pollfd *polled) {
    for (size_t i = 0; i < WORKERS_MAX; i++, polled += CHANNELS_READ) {
        struct slot *slot = &pool->slots[i];
        bool has_report = polled[CHANNEL_REPORTS].revents;
        for (enum worker_channel channel = 0; channel < CHANNEL_REPORTS; channel++)
            if (slot->worker.pid && (has_report || polled[channel].revents))
                drain(slot, channel);
        if (slot->worker.pid && has_report)
            attend_report(pool, slot);
    }
}

void pool_free(struct pool *pool) {
    for (struct slot *slot = pool->slots; slot < pool->slots + WORKERS_MAX; slot++)
        if (slot->worker.pid)
            vacate(slot);
    while (pool->calls.len)
        remove_call(pool, VECTOR_LAST(&pool->calls));
    vector_free(&pool->calls);
}
