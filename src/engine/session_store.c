#include "engine/session_store.h"

#include "base/heap.h"
#include "base/time_units.h"
#include "engine/session_view.h"
#include "engine/summary/summary.h"
#include "platform/host.h"

#include <stdatomic.h>
#include <stdio.h>

enum { SESSIONS_MAX = 4, FILTERS_MAX = 3, MEMO_ENTRIES_MAX = 200, NAME_BYTES = 48 };
enum { EXACT_BYTES_PER_SAMPLE = 24 }; // for the log and its index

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

// A second load of files whose log was thinned, for the questions that need every sample's time.
// It is planned with the first, and runs on a thread of its own once no question is waiting.
struct exact_load {
    struct arena arena; // for the key, the request and the paths
    const char *key;
    struct request request;
    struct profile_files files;
    double samples;
    uint64_t bytes; // that the process is expected to take with it
    struct task task;
    struct stored_session *stored; // NULL if it failed
    atomic_bool is_done;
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

static bool is_thinned(const struct stored_session *stored) {
    return stored->session->profile->weights.items[0].times_thinned;
}

static struct stored_session *take_out(struct session_store *store, size_t index) {
    struct stored_session *stored = store->sessions.items[index];
    for (store->sessions.len--; index < store->sessions.len; index++)
        store->sessions.items[index] = store->sessions.items[index + 1];
    return stored;
}

// NULL sets `err`. Any thread may call it.
static struct stored_session *stored_open(const struct request *request, struct profile_files files,
                                          unsigned keep, struct error *err) {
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
    if (!stored->session) {
        stored_free(stored);
        return NULL;
    }
    stored->session->is_stored = true;
    return stored;
}

static struct stored_session *load(struct session_store *store, const struct request *request,
                                   struct profile_files files, unsigned keep, struct error *err) {
    struct stored_session *stored = stored_open(request, files, keep, err);
    store->has_loaded = true;
    if (stored)
        VECTOR_PUSH(&store->sessions, stored);
    return stored;
}

// What the summary and the timeline need, and so nearly every other question.
static unsigned usual_keep(struct profile_files files, const struct read_options *wanted) {
    unsigned keep = findings_keep(files.count) | (files.count > 1 ? 0U : KEEP_MARKERS);
    return wanted->keep & KEEP_TIMES ? keep & ~(unsigned)KEEP_ROUGH_UNDER_FILTERS : keep;
}

static void exact_load_drop(struct exact_load **exact) {
    arena_free(&(*exact)->arena);
    memory_free(*exact);
    *exact = NULL;
}

// Waits for it if it has started. What it loaded counts as used longest ago.
static void end_exact_load(struct session_store *store) {
    task_join(&store->exact->task);
    if (store->exact->stored) {
        VECTOR_PUSH(&store->sessions, NULL);
        for (size_t i = store->sessions.len - 1; i > 0; i--)
            store->sessions.items[i] = store->sessions.items[i - 1];
        store->sessions.items[0] = store->exact->stored;
    }
    exact_load_drop(&store->exact);
}

static void plan_exact_load(struct session_store *store, const struct stored_session *thinned) {
    const struct session *session = thinned->session;
    const struct profile *profile = session->profile;
    // Nothing is downloaded unasked.
    if (store->exact || profile->weights.len > 1 || !is_thinned(thinned) ||
        session->request.symbols.debuginfod)
        return;
    struct exact_load *exact = store->exact = NEW(struct exact_load);
    exact->key = arena_copy(&exact->arena, text_of(thinned->key));
    exact->request = request_copy(&session->request, &exact->arena);
    exact->request.read.input.jobs = 1; // the others are for questions that come meanwhile
    exact->files.paths =
        strings_copy(session->files.paths, session->files.count, &exact->arena).items;
    exact->files.count = session->files.count;
    const struct weight_column *column = &profile->samples.columns.items[0];
    const double *counts = weight_column_counts(column);
    for (size_t row = 0; row < column->weights.len; row++)
        exact->samples += counts[row];
}

// Of those that can show it, one with a thinned log goes first: it has its rows in a faster order.
static struct stored_session *find(struct session_store *store, const char *key,
                                   const struct read_options *wanted) {
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < store->sessions.len; i++) {
        const struct stored_session *stored = store->sessions.items[i];
        if (strcmp(stored->key, key) == 0 && session_can_show(stored->session, wanted) &&
            (found == SIZE_MAX || is_thinned(stored) || !is_thinned(store->sessions.items[found])))
            found = i;
    }
    if (found == SIZE_MAX)
        return NULL;
    struct stored_session *stored = take_out(store, found);
    VECTOR_PUSH(&store->sessions, stored);
    return stored;
}

static struct stored_session *find_or_load(struct session_store *store,
                                           const struct request *request,
                                           struct profile_files files, unsigned keep,
                                           struct error *err) {
    struct read_options wanted = session_read_options(request, keep);
    LOCAL_BUFFER(key);
    spell_key(request, files, &key);
    if (store->exact && wanted.keep & KEEP_TIMES && !wanted.times_may_be_thinned &&
        strcmp(store->exact->key, key.data) == 0)
        end_exact_load(store);
    struct stored_session *found = find(store, key.data, &wanted);
    if (found)
        return found;
    // The usual questions cannot be answered from a session that has these.
    bool loads_more = !store->is_frugal && !(wanted.keep & (KEEP_SQUARES | KEEP_TAGS));
    bool is_first = true;
    VECTOR_EACH (stored, &store->sessions) {
        if (strcmp((*stored)->key, key.data) != 0)
            continue;
        is_first = false;
        // A second wide load is worth it only for the exact times, and if it can be narrowed.
        loads_more &= wanted.keep & KEEP_TIMES && (*stored)->session->profile->weights.len == 1;
    }
    // An error of this load may lie in a part that the question does not read.
    struct stored_session *wide =
        loads_more
            ? load(store, request, files, keep | usual_keep(files, &wanted), &(struct error){0})
            : NULL;
    if (wide && is_first)
        plan_exact_load(store, wide);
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

static void run_exact_load(void *context) {
    struct exact_load *exact = context;
    unsigned keep =
        KEEP_TIMES | usual_keep(exact->files, &(struct read_options){.keep = KEEP_TIMES});
    exact->stored = stored_open(&exact->request, exact->files, keep, &(struct error){0});
    if (exact->stored) {
        // Any short range makes the index, the labels and whatever else all ranges share.
        exact->request.selection.time =
            (struct time_range){.spelled = "..1ms", .to = NANOSECONDS_PER_MILLISECOND};
        prepare(exact->stored, &exact->request);
        memo_keep_recent(exact->stored->memo, 0);
    }
    memory_return_freed();
    atomic_store(&exact->is_done, true);
}

bool session_store_has_idle_work(const struct session_store *store) {
    return store->exact && !store->exact->task.running;
}

void session_store_start_idle_work(struct session_store *store) {
    if (!task_start(&store->exact->task, run_exact_load, store->exact))
        exact_load_drop(&store->exact);
}

static uint64_t measure_tightly(void) {
    memory_return_freed();
    return host_resident_memory();
}

static uint64_t trim_sessions(struct session_store *store, uint64_t bytes) {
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
    if (store->has_loaded)
        heap_keep_freed();
    store->has_loaded = false;
    for (; taken > bytes && store->sessions.len > 1; taken = measure_tightly())
        stored_free(take_out(store, 0));
    if (taken <= bytes || !store->sessions.len)
        return taken;
    memo_keep_recent(store->sessions.items[0]->memo, 0);
    return measure_tightly();
}

uint64_t session_store_trim(struct session_store *store, uint64_t bytes) {
    if (store->exact && atomic_load(&store->exact->is_done))
        end_exact_load(store);
    uint64_t taken = trim_sessions(store, bytes);
    struct exact_load *exact = store->exact;
    if (exact && !exact->task.running) {
        // What may never be asked for must not crowd out other profiles, or end the process.
        double both = 2 * (double)taken + exact->samples * EXACT_BYTES_PER_SAMPLE;
        if (both <= (double)MIN(bytes, memory_limit()) / 2)
            exact->bytes = (uint64_t)both;
        else
            exact_load_drop(&store->exact);
    }
    return store->exact ? MAX(taken, store->exact->bytes) : taken;
}
