#include "engine/session.h"

#include "analysis/findings/findings.h"
#include "read/load.h"
#include "select/time_index.h"

static void decide_what_to_keep(struct request *request, unsigned keep) {
    const struct selection *selection = &request->selection;
    // Time zero is set by the file's own weight, so with another it is known only at the end.
    bool later_times_matter = keep & KEEP_TIMES || !selection->time.spelled || selection->weight;
    request->read.weight = selection->weight;
    request->read.own_prefixes = selection->own_prefixes;
    request->read.keep = (keep & ~(unsigned)KEEP_ROUGH_UNDER_FILTERS) | selection_needs(selection);
    if (selection_uses_stacks(selection) || keep & KEEP_CAUSES) // a cost goes by the whole stack
        request->read.keep &= ~(unsigned)KEEP_NO_STACKS;
    // A thinned log would make estimates of the sums over time that a filter on stacks leaves.
    bool filters_stacks = selection->focus.len || selection->ignore.len || selection->root;
    request->read.times_may_be_thinned = keep & KEEP_ROUGH_TIMES &&
                                         !(request->read.keep & KEEP_TIMES) &&
                                         (!filters_stacks || keep & KEEP_ROUGH_UNDER_FILTERS);
    request->read.keep |= keep & KEEP_ROUGH_TIMES ? KEEP_TIMES : 0U;
    request->read.keep_times_until = later_times_matter ? 0 : selection->time.to;
    request->symbols.keep_places = request->read.keep & KEEP_PLACES;
}

struct read_options session_read_options(const struct request *request, unsigned keep) {
    struct request decided = *request;
    decide_what_to_keep(&decided, keep);
    return decided.read;
}

struct session *session_new(const struct request *request, unsigned keep, struct error *err) {
    if (!selection_check(&request->selection, &request->read.input.limits, err))
        return NULL;
    struct session *session = NEW_ZEROED(struct session, 1);
    session->request = *request;
    decide_what_to_keep(&session->request, keep);
    session->naming = naming_new(&session->request.symbols, &session->request.read.input, err);
    if (!session->naming)
        session_drop(&session);
    return session;
}

static bool take_profile(struct session *session, struct profile_files files,
                         struct profile *profile) {
    session->files = (struct profile_files){.paths = files.paths, .count = files.count};
    session->profile = session->loaded = profile;
    session->cache = profile ? NEW(struct session_cache) : NULL;
    return profile != NULL;
}

bool session_load(struct session *session, struct profile_files files, struct error *err) {
    struct read_options read = session->request.read;
    read.input.progress = files.bytes_read;
    return take_profile(session, files,
                        profile_load(files.paths, files.count, &read, session->naming, err));
}

bool session_load_input(struct session *session, struct profile_files files, struct input *in) {
    return take_profile(session, files,
                        profile_load_input(in, &session->request.read, session->naming));
}

struct session *session_open(const struct request *request, unsigned keep,
                             struct profile_files files, struct error *err) {
    struct session *session = session_new(request, keep, err);
    if (session && !session_load(session, files, err))
        session_drop(&session);
    return session;
}

struct session *session_adopt_beside(const struct session *base, struct profile_files files,
                                     struct profile *profile) {
    struct session *session = NEW_ZEROED(struct session, 1);
    *session =
        (struct session){.request = base->request, .naming = base->naming, .borrows_naming = true};
    take_profile(session, files, profile);
    return session;
}

struct session *session_open_beside(const struct session *base, struct profile_files files,
                                    struct error *err) {
    struct session *session = session_adopt_beside(base, files, NULL);
    if (!session_load(session, files, err))
        session_drop(&session);
    return session;
}

static void cache_free(struct session_cache *cache) {
    if (!cache)
        return;
    labels_free(&cache->labels[false]);
    labels_free(&cache->labels[true]);
    file_labels_free(&cache->file_labels);
    stack_order_drop(&cache->stack_order);
    time_index_drop(&cache->time_index);
    memory_free(cache);
}

void session_drop(struct session **session) {
    if (!*session)
        return;
    cache_free((*session)->cache);
    profile_drop(&(*session)->loaded);
    if (!(*session)->borrows_naming)
        naming_drop(&(*session)->naming);
    memory_free(*session);
    *session = NULL;
}
