// The steps that every command starts with: load the files, apply the selection, check the result.
#pragma once

#include "analysis/health/health.h"
#include "cli/command.h"
#include "names/labels.h"
#include "symbols/naming.h"

// Declare as `SCOPED(query_free) struct query query = {0}`.
struct query {
    struct invocation *invocation;
    const char *const *paths;
    size_t path_count;
    // Set this before query_open to lend one that serves several queries; otherwise it is made.
    struct naming *naming;
    bool full_labels;  // may also be set before: labels keep their generics and arguments
    unsigned keep;     // likewise: enum keep, for what the question needs beyond its selection
    bool wants_totals; // likewise: work on them starts early
    struct profile *profile;
    struct subset *subset;
    struct health health;
    struct warnings warnings; // all of them: from reading, from filters and from health checks

    // The rest is private.
    bool owns_naming;
    struct labels labels;
};

// Uses the invocation's shared options, which a command may adjust first, and sets its error.
bool query_open(struct query *query, struct invocation *invocation, const char *const *paths,
                size_t count);
// The same for the operands from `first` on.
bool query_open_operands(struct query *query, struct invocation *invocation, size_t first);

// The two halves of query_open. The second may be repeated; when it fails, the subset stays as it
// was.
bool query_load(struct query *query, struct invocation *invocation, const char *const *paths,
                size_t count);
bool query_select(struct query *query, const struct selection *selection);

void query_free(struct query *query);

// The function's name for the chosen output format: a label in text and Markdown, and otherwise
// the name itself. Valid until the next query_select.
const char *query_label(struct query *query, function_id function);
// The label whatever the format, for a command line that names the function.
const char *query_typed_name(struct query *query, function_id function);
// Those of all functions.
const struct labels *query_labels(struct query *query);
