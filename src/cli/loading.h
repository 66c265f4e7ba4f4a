// The step that a command starts with: opening its files through the engine, with a progress line.
#pragma once

#include "cli/command.h"
#include "engine/comparison.h"

// A session with its only query. Declare as `SCOPED(loaded_free) struct loaded loaded = {0}`.
struct loaded {
    struct session *session;
    struct query query;
};

// The operands from `first` on.
struct profile_files invocation_files(const struct invocation *invocation, size_t first);

// All use the invocation's request, which a command may adjust first, and set its error.
struct session *load_session(const struct invocation *invocation, struct profile_files files,
                             unsigned keep);
bool load_query(struct loaded *loaded, struct invocation *invocation, struct profile_files files,
                struct needs needs);
bool load_comparison(struct comparison *comparison, const struct invocation *invocation,
                     struct comparison_question question);

void loaded_free(struct loaded *loaded);
