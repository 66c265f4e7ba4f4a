// Sessions and queries that are kept from one question to the next. An answer from here is the one
// that a fresh load would give, as long as no file has changed (see io/file_watch.h).
#pragma once

#include "engine/query.h"

// A zeroed one is empty. It lasts as long as its process.
struct session_store {
    // Loads only what each question needs. Otherwise it also keeps what the usual others do.
    bool is_frugal;

    VECTOR(struct stored_session *) sessions; // private; the one that was used last is last
    bool has_loaded;
    struct exact_load *exact;
};

// As session_open and query_open. The query is valid until the store is next trimmed.
bool session_store_query(struct session_store *store, struct query *query,
                         const struct request *request, struct profile_files files,
                         struct needs needs, struct error *err);

// As session_open, for a caller that opens its own queries. The store owns the session.
const struct session *session_store_open(struct session_store *store, const struct request *request,
                                         struct profile_files files, unsigned keep,
                                         struct error *err);

// Call between questions. Forgets what was used longest ago, until the process takes at most
// `bytes` or only the last session is left. Returns what the process then takes, or will once
// its idle work is done.
uint64_t session_store_trim(struct session_store *store, uint64_t bytes);

// Idle work loads what later questions may need, beside any that come meanwhile. Start it only
// after a trim, and if there is some.
bool session_store_has_idle_work(const struct session_store *store);
void session_store_start_idle_work(struct session_store *store);
