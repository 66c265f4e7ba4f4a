// Gives calls to workers: one worker for each list of profiles, kept while there is memory for it.
#pragma once

#include "mcp/capture.h"
#include "mcp/reply.h"
#include "mcp/worker.h"

#include <poll.h>

enum { WORKERS_MAX = 16, POOL_POLLED = WORKERS_MAX * CHANNELS_READ };

struct call {
    struct reply_target target; // owns the text of its id
    const struct tool *tool;
    struct tool_call asked;
    struct capture capture;
    bool is_running;
    bool is_frugal; // memory ran out, so it is tried again with no more than it needs
};

// Start with `options` set.
struct pool {
    const struct server_options *options;
    VECTOR(struct call *) calls; // not yet answered, oldest first

    struct slot {
        struct worker worker; // has no pid if the slot is free
        struct buffer profiles;
        struct call *call; // NULL while it is idle
        uint64_t bytes, last_use;
    } slots[WORKERS_MAX];
    uint64_t uses;
};

// Takes `asked`. The reply is sent when the command is done.
void pool_add(struct pool *pool, struct reply_target target, const struct tool *tool,
              struct tool_call asked);
// Stops the call, if there is one, and sends no reply.
void pool_cancel(struct pool *pool, struct request_id id);

// Starts the calls that can start, and fills POOL_POLLED entries with what to wait for.
void pool_prepare(struct pool *pool, struct pollfd *polled);
// Takes those entries back from poll.
void pool_attend(struct pool *pool, const struct pollfd *polled);
void pool_free(struct pool *pool);
