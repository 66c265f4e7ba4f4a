// One selection of a session's profile, checked for health. Every question is asked of a query, and
// changes nothing in it. A session may have several at once.
#pragma once

#include "analysis/health/health.h"
#include "engine/memo.h"
#include "engine/session.h"
#include "names/labels.h"

// What a question needs of the session and query that it is asked of. Zeros need nothing special.
struct needs {
    unsigned keep;    // enum keep, for session_open
    bool totals;      // it sums over whole stacks, so another core may start on that early
    bool full_labels; // as if the request had `full_names`, but for labels alone
};

// Declare as `SCOPED(query_free) struct query query = {0}`. It may be moved.
struct query {
    const struct session *session;
    struct request request;        // a plain copy of what was asked for
    const struct profile *profile; // the session's
    struct subset *subset;
    struct health health;
    struct warnings warnings; // all of them: from reading, from filters and from health checks
    bool full_labels;

    // Only in a query from a session store. Copies of it borrow everything from `original`.
    const struct query *original;
    struct memo *memo;   // shared by all queries of the loaded files
    const char *filters; // the selection, as a key of the memo
};

// `request` is the session's, or one that differs from it only in its selection and
// `full_names`; the session must have kept what that selection needs. Both must outlive the query,
// though the struct request itself may be a temporary copy.
bool query_open(struct query *query, const struct session *session, const struct request *request,
                struct needs needs, struct error *err);
void query_free(struct query *query);

// The names of all functions as people read and type them. They are made once for the session,
// so the first call must not race another.
const struct labels *query_labels(const struct query *query);
const char *query_label(const struct query *query, function_id function);
// The same for a line: "core/ptr/mod.rs:547", with as much of the path as tells its file apart.
const char *query_line_label(const struct query *query, string_id file, uint32_t line);
// The same for a line that has no file, and so is named after its function.
const char *query_plain_label(const struct query *query, const char *name);
// Appends "file.c:12" or as much as is known: the site's line, else where its function starts.
void query_spell_place(const struct query *query, struct site site, struct buffer *out);

// Adds the query's warnings from reading and from filters, without those of the health checks.
void query_add_input_warnings(const struct query *query, struct warnings *into);
// For a result that has warnings of its own to add. The caller frees the copy.
struct warnings query_copy_warnings(const struct query *query);
