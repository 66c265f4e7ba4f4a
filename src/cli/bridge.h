// Reaches the engine and the renderers from code that passes only a query. Every query here must be
// the one in a struct loaded.
#pragma once

#include "cli/delivery.h"
#include "cli/loading.h"
#include "output/results/description.h"
#include "output/results/ranking.h"
#include "output/results/stacks.h"

#define GROUP_BY_CHOICES "function|line|file|library|crate|thread|category"

static inline struct invocation *invocation_of(const struct query *query) {
    const void *loaded = (const char *)query - offsetof(struct loaded, query);
    return ((const struct loaded *)loaded)->invocation;
}

static inline struct rendering rendering_of(const struct query *query) {
    return (struct rendering){.format = invocation_of(query)->shared.format,
                              .full_names = query->request.full_names};
}

static inline const char *shown_name(const struct query *query, function_id function) {
    struct rendering to = rendering_of(query);
    return rendering_name(&to, query, function);
}

static inline struct ranking ranking_make(const struct query *query, enum group_by by,
                                          enum sort_by sort, size_t limit) {
    bool counts = format_shows_counts(rendering_of(query).format);
    return ranking_compute(
        query,
        (struct ranking_question){.key.by = by, .sort = sort, .limit = limit, .counts = counts});
}

static inline void ranking_add_table(struct document *document, const struct query *query,
                                     const struct ranking *ranking, size_t rows) {
    struct rendering to = rendering_of(query);
    document_add_ranking(document, &to, query, ranking, rows, NULL);
}

static inline bool result_is_json(const struct invocation *invocation) {
    return invocation->shared.format == FORMAT_JSON;
}

static inline struct sink *result_open(const struct invocation *invocation) {
    return delivery_open_path(invocation, invocation->shared.output);
}

static inline bool result_write(const struct invocation *invocation,
                                const struct document *document, const struct warnings *warnings) {
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    render_document(&to, document, warnings);
    return delivery_finish(&to, invocation);
}

static inline bool json_result_open_bare(struct json_writer *json,
                                         const struct invocation *invocation,
                                         const struct warnings *warnings) {
    struct rendering to = {.out = result_open(invocation)};
    if (to.out)
        *json = json_begin_result(&to, warnings);
    return to.out != NULL;
}

static inline bool json_result_open(struct json_writer *json, const struct query *query) {
    if (!json_result_open_bare(json, invocation_of(query), &query->warnings))
        return false;
    json_put_scope(json, query);
    return true;
}

static inline bool json_result_close(struct json_writer *json,
                                     const struct invocation *invocation) {
    json_end_object(json);
    return sink_commit(json->out, invocation->err);
}

static inline void json_result_free(struct json_writer *json) {
    sink_drop(&json->out);
}
