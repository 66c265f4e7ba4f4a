// Has Node and Python write perf maps, which name their functions, and removes those files again.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "platform/observation.h"

// A zeroed one asks for nothing, and removes nothing.
struct runtimes {
    bool asked_node, asked_python;
    VECTOR(struct runtime_process) processes;
    struct id_map process_of_pid; // counted from 1
    struct arena text;
};

// Adds variables, which live as long as `runtimes`, unless the user has made that choice.
void runtimes_ask(struct runtimes *runtimes, string_vector *environment);
void runtimes_notice(struct runtimes *runtimes, const struct observation *seen);
// Once the maps have been read. A process that is still running keeps its files.
void runtimes_clean_up(struct runtimes *runtimes);
