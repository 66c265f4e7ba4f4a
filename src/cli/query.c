#include "cli/query.h"

#include "cli/progress.h"
#include "read/load.h"

bool query_load(struct query *query, struct invocation *invocation, const char *const *paths,
                size_t count) {
    struct shared_options *shared = &invocation->shared;
    query->invocation = invocation;
    query->paths = paths;
    query->path_count = count;
    if (!selection_check(&shared->selection, &shared->read.input.limits, invocation->err))
        return false;
    shared_options_keep(shared, query->keep);
    if (!query->naming) {
        query->naming = naming_new(&shared->symbols, &shared->read.input, invocation->err);
        query->owns_naming = true;
    }
    if (!query->naming)
        return false;
    struct progress progress = {0};
    if (!shared->quiet)
        progress_start(&progress, paths, count);
    struct read_options read = shared->read;
    read.input.progress = &progress.bytes_read;
    query->profile = profile_load(paths, count, &read, query->naming, invocation->err);
    progress_stop(&progress);
    return query->profile != NULL;
}

bool query_select(struct query *query, const struct selection *selection) {
    const struct shared_options *shared = &query->invocation->shared;
    struct subset *subset =
        subset_new(query->profile, selection, &shared->read.input.limits, query->invocation->err);
    if (!subset)
        return false;
    subset_drop(&query->subset);
    labels_free(&query->labels);
    warnings_free(&query->warnings);
    query->subset = subset;
    if (query->wants_totals)
        subset_work_ahead(subset, shared->read.input.jobs);
    warnings_merge(&query->warnings, &subset->warnings);
    warnings_merge(&query->warnings, &query->profile->warnings);
    warnings_merge(&query->warnings, &subset->weight->warnings);
    warnings_merge(&query->warnings, &subset->doubts);
    SCOPED(warnings_free) struct warnings doubts = {0};
    query->health = health_check(subset, &shared->symbols, &doubts);
    warnings_merge(&query->warnings, &doubts);
    return true;
}

bool query_open(struct query *query, struct invocation *invocation, const char *const *paths,
                size_t count) {
    return query_load(query, invocation, paths, count) &&
           query_select(query, &invocation->shared.selection);
}

bool query_open_operands(struct query *query, struct invocation *invocation, size_t first) {
    return query_open(query, invocation, invocation->operands.items + first,
                      invocation->operands.len - first);
}

void query_free(struct query *query) {
    labels_free(&query->labels);
    warnings_free(&query->warnings);
    subset_drop(&query->subset);
    profile_drop(&query->profile);
    if (query->owns_naming)
        naming_drop(&query->naming);
}

const struct labels *query_labels(struct query *query) {
    if (!query->labels.of_function)
        query->labels =
            labels_make(query->profile, query->full_labels || query->invocation->shared.full_names);
    return &query->labels;
}

const char *query_typed_name(struct query *query, function_id function) {
    return query_labels(query)->of_function[function];
}

const char *query_label(struct query *query, function_id function) {
    enum output_format format = query->invocation->shared.format;
    return format == FORMAT_JSON || format == FORMAT_CSV
               ? profile_function_name(query->profile, function)
               : query_typed_name(query, function);
}
