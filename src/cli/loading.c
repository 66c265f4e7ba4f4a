#include "cli/loading.h"

#include "cli/progress.h"
#include "engine/session_store.h"

struct profile_files invocation_files(const struct invocation *invocation, size_t first) {
    return (struct profile_files){.paths = invocation->operands.items + first,
                                  .count = invocation->operands.len - first};
}

struct session *load_session(const struct invocation *invocation, struct profile_files files,
                             unsigned keep) {
    SCOPED(progress_stop) struct progress progress = {0};
    if (!invocation->shared.quiet)
        progress_start(&progress, files.paths, files.count);
    files.bytes_read = &progress.bytes_read;
    return session_open(&invocation->request, keep, files, invocation->err);
}

bool load_query(struct loaded *loaded, struct invocation *invocation, struct profile_files files,
                struct needs needs) {
    if (invocation->store)
        return session_store_query(invocation->store, &loaded->query, &invocation->request, files,
                                   needs, invocation->err);
    loaded->session = load_session(invocation, files, needs.keep);
    return loaded->session && query_open(&loaded->query, loaded->session, &invocation->request,
                                         needs, invocation->err);
}

void loaded_free(struct loaded *loaded) {
    query_free(&loaded->query);
    session_drop(&loaded->session);
}

bool load_comparison(struct comparison *comparison, const struct invocation *invocation,
                     struct comparison_question question) {
    SCOPED(progress_stop) struct progress progress = {0};
    SCOPED(vector_free) string_vector paths = {0};
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        question.sides[side].bytes_read = &progress.bytes_read;
        bool is_read = side == SIDE_BEFORE || !question.spans.one_file;
        for (size_t run = 0; is_read && run < question.sides[side].count; run++)
            VECTOR_PUSH(&paths, question.sides[side].paths[run]);
    }
    if (!invocation->shared.quiet)
        progress_start(&progress, paths.items, paths.len);
    return comparison_open(comparison, &invocation->request, &question, invocation->err);
}
