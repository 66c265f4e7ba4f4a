// Files loaded once, for any number of queries. Nothing in engine/ prints, or knows the output
// format or the front end.
#pragma once

#include "engine/request.h"
#include "names/labels.h"
#include "select/stack_order.h"
#include "symbols/naming.h"

// The files that add up to one profile. The paths must outlive the session.
struct profile_files {
    const char *const *paths;
    size_t count;
    _Atomic uint64_t *bytes_read; // may be NULL; grows while they load, for a progress display
};

struct session {
    struct request request; // a plain copy of the caller's, with what to keep filled in
    struct naming *naming;
    struct profile_files files;
    const struct profile *profile; // NULL until it is loaded

    // The rest is private.
    struct profile *loaded;
    bool borrows_naming;
    bool is_stored; // it will be asked again
    // What no selection changes, made when a query first needs it.
    struct session_cache {
        struct labels labels[2]; // short and full
        struct file_labels file_labels;
        struct stack_order *stack_order;
        struct time_index *time_index;
    } * cache;
};

// Loads the files, keeping what the request's selection needs and the parts in `keep` (enum keep).
// The request must be finished, and must outlive the session. NULL sets `err`.
struct session *session_open(const struct request *request, unsigned keep,
                             struct profile_files files, struct error *err);
void session_drop(struct session **session); // *session may be NULL

// How session_open would read the files.
struct read_options session_read_options(const struct request *request, unsigned keep);

// The two halves of session_open. A session is loaded at most once.
struct session *session_new(const struct request *request, unsigned keep, struct error *err);
bool session_load(struct session *session, struct profile_files files, struct error *err);
// Loads from an input that is already open, and sets its error. `files` only names it.
bool session_load_input(struct session *session, struct profile_files files, struct input *in);

// Opens other files with the request and naming of `base`, so that the runs of one program read its
// binaries once. `base` need not be loaded, and must outlive the result.
struct session *session_open_beside(const struct session *base, struct profile_files files,
                                    struct error *err);
// The same for a profile that was made with them, which the session then owns.
struct session *session_adopt_beside(const struct session *base, struct profile_files files,
                                     struct profile *profile);
