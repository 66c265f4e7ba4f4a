#include "cli/query.h"

#include "base/nearest.h"
#include "base/regex.h"
#include "cli/progress.h"
#include "model/numbers.h"
#include "read/load.h"

static bool check_patterns(const struct invocation *invocation, const char *option,
                           const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SCOPED(regex_drop)
        struct regex *regex = regex_compile(patterns[i], 0, option,
                                            &invocation->shared.read.input.limits, invocation->err);
        if (!regex)
            return false;
    }
    return true;
}

// A slip in a pattern should not cost a load.
static bool check_selection(const struct invocation *invocation) {
    const struct selection *chosen = &invocation->shared.selection;
    return check_patterns(invocation, "--focus", chosen->focus.items, chosen->focus.len) &&
           check_patterns(invocation, "--ignore", chosen->ignore.items, chosen->ignore.len) &&
           check_patterns(invocation, "--hide", chosen->hide.items, chosen->hide.len) &&
           check_patterns(invocation, "--root", &chosen->root, chosen->root != NULL) &&
           check_patterns(invocation, "--only-file", chosen->only_files.items,
                          chosen->only_files.len);
}

bool query_load(struct query *query, struct invocation *invocation, const char *const *paths,
                size_t count) {
    struct shared_options *shared = &invocation->shared;
    query->invocation = invocation;
    query->paths = paths;
    query->path_count = count;
    if (!check_selection(invocation))
        return false;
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

static void warn_of_unmatched_tags(const struct query *query, struct warnings *warnings) {
    const struct profile *profile = query->profile;
    VECTOR_EACH (wanted, &query->invocation->shared.read.tags) {
        struct nearest nearest = {.wanted = *wanted};
        bool known = false;
        VECTOR_EACH (tag, &profile->tags) {
            known = known || strcmp(profile_string(profile, *tag), *wanted) == 0;
            nearest_offer(&nearest, profile_string(profile, *tag));
        }
        LOCAL_BUFFER(advice);
        nearest_describe(&nearest, &advice);
        if (!known)
            warnings_add(warnings, "no-match", "--tag '%s' matches no sample%s", *wanted,
                         advice.len          ? advice.data
                         : profile->tags.len ? "; 'profq info' lists the tags"
                                             : "; the profile has no tags");
    }
}

static void warn_if_nothing_is_left(struct query *query) {
    const struct shared_options *shared = &query->invocation->shared;
    const struct profile *profile = query->profile;
    if (query->subset->row_count || (!profile->samples.rows.len && profile->unselected_weight == 0))
        return;
    size_t before = query->warnings.list.len;
    if (!profile->samples.rows.len)
        warn_of_unmatched_tags(query, &query->warnings);
    if (query->subset->warnings.list.len || query->warnings.list.len > before)
        return;
    if (shared->time && !profile->samples.rows.len)
        warnings_add(&query->warnings, "no-match",
                     "the filters leave no samples; --time is %s, and the profile lasts %s",
                     shared->time,
                     number_weight(profile->sources.items[0].duration, UNIT_NANOSECONDS).text);
    else
        warnings_add(&query->warnings, "no-match", "together, the filters leave no samples");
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
    warn_if_nothing_is_left(query);
    warnings_merge(&query->warnings, &query->profile->warnings);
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
