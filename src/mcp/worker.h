// A process that runs commands for the server, one at a time, and keeps their sessions. Whatever
// ends it costs one call and those sessions. It ends when the server does, however that happens.
#pragma once

#include "mcp/server.h"

#include <sys/types.h>

// The server's ends. A worker's standard input is /dev/null.
enum worker_channel {
    CHANNEL_OUTPUT,
    CHANNEL_ERRORS,
    CHANNEL_REPORTS,
    CHANNEL_ORDERS,
    CHANNEL_LIFELINE, // never written to
    CHANNEL_COUNT,
    CHANNELS_READ = CHANNEL_ORDERS,
};

struct worker {
    pid_t pid;
    int channels[CHANNEL_COUNT];
};

// What a worker sends after all the output of a command.
struct worker_report {
    uint64_t bytes; // of memory that it takes
    int status;     // the exit code
    int is_stale;   // a file has changed since it was read, so the command was not run
};

// False, with errno set, if there is no process to be had. `forget` is called in the new process,
// to close the channels of the others.
bool worker_start(struct worker *worker, const struct server_options *options, bool is_frugal,
                  void (*forget)(void *context), void *context);
// Each word ends in a NUL. A failure shows as the end of CHANNEL_REPORTS.
void worker_order(const struct worker *worker, struct text words);
// Call when CHANNEL_REPORTS can be read. False if the worker has ended.
bool worker_read_report(const struct worker *worker, struct worker_report *report);
// Ends it and the programs that it started. Returns its status, as from waitpid.
int worker_stop(struct worker *worker);
void worker_close_channels(struct worker *worker);

// False if the descriptor takes no more.
bool write_fully(int fd, struct text bytes);
