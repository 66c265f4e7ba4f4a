#include "engine/query.h"

#include "names/plain_name.h"
#include "names/source_path.h"
#include "select/time_index.h"

void query_add_input_warnings(const struct query *query, struct warnings *into) {
    const struct subset *subset = query->subset;
    SCOPED(warnings_free) struct warnings read = profile_warnings(query->profile, subset->weight);
    warnings_merge(into, &subset->warnings);
    warnings_merge(into, &read);
    warnings_merge(into, &subset->doubts);
}

static void check_subset(struct query *query) {
    const struct subset *subset = query->subset;
    query_add_input_warnings(query, &query->warnings);
    SCOPED(warnings_free) struct warnings doubts = {0};
    query->health =
        health_check(subset, &query->request.selection, &query->session->request.symbols, &doubts);
    warnings_merge(&query->warnings, &doubts);
}

bool query_open(struct query *query, const struct session *session, const struct request *request,
                struct needs needs, struct error *err) {
    const struct input_options *input = &request->read.input;
    struct selection selection = request->selection;
    bool reads_exact_times =
        session->profile->kept & KEEP_TIMES && !session->request.read.times_may_be_thinned;
    if (session->is_stored && (selection.time.spelled || reads_exact_times)) {
        if (!session->cache->time_index)
            session->cache->time_index = time_index_new(session->profile);
        selection.time.index = session->cache->time_index;
    }
    struct subset *subset = subset_new(session->profile, &selection, &input->limits, err);
    if (!subset)
        return false;
    *query = (struct query){.session = session,
                            .request = *request,
                            .profile = session->profile,
                            .subset = subset,
                            .full_labels = needs.full_labels || request->full_names};
    if (session->is_stored && subset->nodes == session->profile->stacks.nodes.items)
        subset_share_order(subset, &session->cache->stack_order);
    subset->jobs = subset_share(subset, input->jobs);
    if (needs.totals || session->is_stored)
        subset_work_ahead(subset);
    check_subset(query);
    return true;
}

void query_free(struct query *query) {
    if (!query->original || query->original == query) {
        warnings_free(&query->warnings);
        subset_drop(&query->subset);
    }
    *query = (struct query){0};
}

const struct labels *query_labels(const struct query *query) {
    struct labels *labels = &query->session->cache->labels[query->full_labels];
    if (!labels->of_function)
        *labels = labels_make(query->profile, query->full_labels);
    return labels;
}

const char *query_label(const struct query *query, function_id function) {
    return query_labels(query)->of_function[function];
}

static struct file_labels *file_labels_of(const struct query *query) {
    struct file_labels *labels = &query->session->cache->file_labels;
    if (!labels->of_index)
        *labels = file_labels_make(query->profile);
    return labels;
}

const char *query_line_label(const struct query *query, string_id file, uint32_t line) {
    return file_labels_line(file_labels_of(query), file, line);
}

const char *query_plain_label(const struct query *query, const char *name) {
    LOCAL_BUFFER(plain);
    struct string_pool *kept = &file_labels_of(query)->text;
    return string_pool_get(kept, string_pool_intern(kept, plain_name(text_of(name), &plain))).data;
}

void query_spell_place(const struct query *query, struct site site, struct buffer *out) {
    const struct function *function = &query->profile->functions.items[site.function];
    uint32_t line = site.line ? site.line : function->line;
    struct text path = profile_text(query->profile, site.file ? site.file : function->file);
    if (query->full_labels) // a full name says whose file it is
        buffer_add(out, text_base_name(path));
    else
        source_path_brief(out, path, 0);
    if (line)
        buffer_printf(out, "%s%" PRIu32, path.len ? ":" : "line ", line);
}

struct warnings query_copy_warnings(const struct query *query) {
    struct warnings copy = {0};
    VECTOR_EACH (warning, &query->warnings.list) {
        warnings_add(&copy, warning->code, "%s", warning->message);
    }
    return copy;
}
