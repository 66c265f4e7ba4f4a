#include "engine/session_store.h"

#include "engine/session_view.h"
#include "engine/summary/summary.h"
#include "platform/host.h"

#include <stdio.h>

enum { SESSIONS_MAX = 4, FILTERS_MAX = 6, MEMO_ENTRIES_MAX = 200, NAME_BYTES = 48 };

struct stored_session {
    struct arena arena; // for the key, and the session's request and paths
    const char *key;
    struct session *session;
    struct memo *memo; // views, queries, and what their questions add
};

struct stored_query {
    struct query query;
    struct arena arena; // for its request
};

// All that decides a load, but for what it keeps.
static void spell_key(const struct request *request, struct profile_files files,
                      struct buffer *key) {
    struct request loading = {.selection = {.binary = request->selection.binary,
                                            .mine = request->selection.own_prefixes.len > 0,
                                            .own_prefixes = request->selection.own_prefixes}};
    request_spell_filters(&loading, key);
    options_spell(request_input_options, request, key);
    options_spell(request_symbol_options, request, key);
    options_spell(request_limit_options, request, key);
    buffer_printf(key, " %" PRIu64, request->read.input.limits.input_bytes);
    for (size_t i = 0; i < files.count; i++)
        buffer_printf(key, " %zu:%s", strlen(files.paths[i]), files.paths[i]);
}

static void stored_free(struct stored_session *stored) {
    memo_drop(&stored->memo);
    session_drop(&stored->session);
    arena_free(&stored->arena);
    memory_free(stored);
}

static struct stored_session *take_out(struct session_store *store, size_t index) {
    struct stored_session *stored = store->sessions.items[index];
    for (store->sessions.len--; index < store->sessions.len; index++)
        store->sessions.items[index] = store->sessions.items[index + 1];
    return stored;
}

static struct stored_session *load(struct session_store *store, const struct request *request,
                                   struct profile_files files, unsigned keep, struct error *err) {
    struct stored_session *stored = NEW(struct stored_session);
    LOCAL_BUFFER(key);
    spell_key(request, files, &key);
    stored->key = arena_copy(&stored->arena, buffer_text(&key));
    stored->memo = memo_new();
    struct request own = request_copy(request, &stored->arena);
    files.paths = strings_copy(files.paths, files.count, &stored->arena).items;
    // The next question may be about a later time.
    keep |= selection_needs(&own.selection) & KEEP_TIMES;
    stored->session = session_open(&own, keep, files, err);
    store->has_loaded = true;
    if (!stored->session) {
        stored_free(stored);
        return NULL;
    }
    stored->session->is_stored = true;
    VECTOR_PUSH(&store->sessions, stored);
    return stored;
}

// What the summary and the timeline need, and so nearly every other question.
static unsigned usual_keep(struct profile_files files, const struct read_options *wanted) {
    unsigned keep = findings_keep(files.count) | (files.count > 1 ? 0U : KEEP_MARKERS);
    return wanted->keep & KEEP_TIMES ? keep & ~(unsigned)KEEP_ROUGH_UNDER_FILTERS : keep;
}

static struct stored_session *find_or_load(struct session_store *store,
                                           const struct request *request,
                                           struct profile_files files, unsigned keep,
                                           struct error *err) {
    struct read_options wanted = session_read_options(request, keep);
    LOCAL_BUFFER(key);
    spell_key(request, files, &key);
    // The usual questions cannot be answered from a session that has these.
    bool loads_more = !store->is_frugal && !(wanted.keep & (KEEP_SQUARES | KEEP_TAGS));
    for (size_t i = store->sessions.len; i-- > 0;) {
        struct stored_session *stored = store->sessions.items[i];
        if (strcmp(stored->key, key.data) != 0)
            continue;
        if (session_can_show(stored->session, &wanted)) {
            take_out(store, i);
            VECTOR_PUSH(&store->sessions, stored);
            return stored;
        }
        // A second wide load is worth it only for the exact times, and if it can be narrowed.
        loads_more &= wanted.keep & KEEP_TIMES && stored->session->profile->weights.len == 1;
    }
    // An error of this load may lie in a part that the question does not read.
    struct stored_session *wide =
        loads_more
            ? load(store, request, files, keep | usual_keep(files, &wanted), &(struct error){0})
            : NULL;
    if (wide && session_can_show(wide->session, &wanted))
        return wide;
    return load(store, request, files, keep, err);
}

static void release_view(void *view) {
    session_view_free(view);
}

static const struct session *view_of(struct stored_session *stored, unsigned keep) {
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "view %x", keep);
    struct session_view *view = memo_find(stored->memo, "", name);
    if (!view) {
        view = NEW(struct session_view);
        session_view_open(view, stored->session, keep);
        memo_add(stored->memo, "", name, view, release_view);
    }
    return &view->session;
}

const struct session *session_store_open(struct session_store *store, const struct request *request,
                                         struct profile_files files, unsigned keep,
                                         struct error *err) {
    struct stored_session *stored = find_or_load(store, request, files, keep, err);
    return stored ? view_of(stored, session_read_options(request, keep).keep) : NULL;
}

static void release_query(void *value) {
    struct stored_query *stored = value;
    query_free(&stored->query);
    arena_free(&stored->arena);
}

static bool find_or_open(struct stored_session *stored, struct query *query,
                         const struct request *request, struct needs needs, struct error *err) {
    // Nothing reads these after the load, so questions that differ only in them share a query.
    unsigned keep = session_read_options(request, needs.keep).keep &
                    ~(unsigned)(KEEP_NO_STACKS | KEEP_LINES | KEEP_ROUGH_TIMES);
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "query %x %d %d", keep, needs.full_labels, request->full_names);
    LOCAL_BUFFER(filters);
    request_spell_filters(request, &filters);
    struct stored_query *known = memo_find(stored->memo, buffer_string(&filters), name);
    if (!known) {
        known = NEW(struct stored_query);
        struct request own = request_copy(request, &known->arena);
        if (!query_open(&known->query, view_of(stored, keep), &own, needs, err)) {
            release_query(known);
            memory_free(known);
            return false;
        }
        known->query.original = &known->query;
        known->query.memo = stored->memo;
        known->query.filters = arena_copy(&known->arena, buffer_text(&filters));
        memo_add(stored->memo, known->query.filters, name, known, release_query);
    }
    *query = known->query;
    return true;
}

// A summary leaves in the memo most of what any next question needs, and is little beside a load.
static void prepare(struct stored_session *stored, const struct request *request) {
    struct needs needs = summary_needs(stored->session->files.count);
    struct read_options wanted = session_read_options(request, needs.keep);
    struct query query;
    if (!session_can_show(stored->session, &wanted) ||
        !find_or_open(stored, &query, request, needs, &(struct error){0}))
        return;
    struct summary_result summary = summary_answer(&query, (struct summary_question){.limit = 1});
    summary_result_free(&summary);
}

bool session_store_query(struct session_store *store, struct query *query,
                         const struct request *request, struct profile_files files,
                         struct needs needs, struct error *err) {
    if (!selection_check(&request->selection, &request->read.input.limits, err))
        return false;
    struct stored_session *stored = find_or_load(store, request, files, needs.keep, err);
    if (!stored)
        return false;
    bool is_summary = needs.keep & KEEP_CAUSES;
    if (!memo_size(stored->memo) && !store->is_frugal && !is_summary)
        prepare(stored, request);
    return find_or_open(stored, query, request, needs, err);
}

static uint64_t measure_tightly(void) {
    memory_return_freed();
    return host_resident_memory();
}

uint64_t session_store_trim(struct session_store *store, uint64_t bytes) {
    while (store->sessions.len > SESSIONS_MAX)
        stored_free(take_out(store, 0));
    VECTOR_EACH (stored, &store->sessions) {
        memo_keep_recent((*stored)->memo, FILTERS_MAX);
        if (memo_size((*stored)->memo) > MEMO_ENTRIES_MAX) {
            memo_drop(&(*stored)->memo);
            (*stored)->memo = memo_new();
        }
    }
    uint64_t taken = host_resident_memory();
    if (store->has_loaded || taken > bytes)
        taken = measure_tightly();
    store->has_loaded = false;
    for (; taken > bytes && store->sessions.len > 1; taken = measure_tightly())
        stored_free(take_out(store, 0));
    if (taken <= bytes || !store->sessions.len)
        return taken;
    memo_keep_recent(store->sessions.items[0]->memo, 0);
    return measure_tightly();
}
