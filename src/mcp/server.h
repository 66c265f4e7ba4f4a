// The Model Context Protocol on standard input and output. The server itself loads nothing: it
// turns each call into a command line for a worker process, and what that prints into the reply.
#pragma once

#include "engine/session_store.h"
#include "mcp/tool.h"

struct server_options {
    const struct tool *tools;
    size_t tool_count;
    uint64_t cache_bytes; // that idle workers may take together
    uint64_t reply_bytes; // of a command's output

    // Called in a worker. Runs a command line as `profq` would, and returns its exit code.
    int (*run)(char *const *words, size_t count, struct session_store *store, const void *context);
    const void *context;
};

// Returns when the input has ended and every call is answered, or when nobody reads the output.
void server_run(const struct server_options *options);
