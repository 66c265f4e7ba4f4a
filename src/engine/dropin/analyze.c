#include "engine/dropin/analyze.h"

#include <math.h>

enum { CALLS_SHOWN = 10, ROOTS_SHOWN = 5, CHILDREN_SHOWN = 3 };
static const double LEAST_SHOWN_PERCENT = 0.1;

static uint32_t library_at(void *context, frame_id frame, uint32_t level) {
    const struct analyze_result *result = context;
    return result->library_of[subset_site(result->query->subset, frame, level)->function];
}

static void add_up_libraries(struct analyze_result *result) {
    const struct profile *profile = result->query->profile;
    const struct subset *subset = result->query->subset;
    result->library_of = NEW_ARRAY(string_id, profile->functions.len);
    for (function_id id = 0; id < profile->functions.len; id++) {
        const char *name = profile_library_name(profile, profile->functions.items[id].library);
        result->library_of[id] =
            string_pool_intern(&result->library_names, text_of(*name ? name : "unknown"));
    }
    size_t count = string_pool_count(&result->library_names);
    result->libraries = totals_compute_custom(subset, count, library_at, result, TOTALS_TOTAL);
    struct group *groups = result->libraries.groups.items;
    for (string_id id = 0; id < count; id++) {
        groups[id].name = string_pool_get(&result->library_names, id).data;
        groups[id].count = 0;
    }
    VECTOR_EACH (id, &result->functions.order) {
        groups[result->library_of[*id]].count++;
    }
    result->library_order = totals_rank(&result->libraries, subset, SORT_SELF, 0, NULL);
}

const char *analyze_library_name(const struct analyze_result *result, function_id id) {
    return string_pool_get(&result->library_names, result->library_of[id]).data;
}

struct analyze_result analyze_answer(const struct query *query, struct analyze_question question) {
    struct analyze_result result = {
        .query = query,
        .functions = ranking_compute(query, (struct ranking_question){.counts = question.counts})};
    add_up_libraries(&result);
    VECTOR_EACH (id, &result.functions.order) {
        if (question.limit && result.rows.len == question.limit)
            break;
        if (!question.library || strcasestr(analyze_library_name(&result, *id), question.library))
            VECTOR_PUSH(&result.rows, *id);
    }
    return result;
}

void analyze_result_free(struct analyze_result *result) {
    ranking_free(&result->functions);
    vector_free(&result->rows);
    totals_free(&result->libraries);
    vector_free(&result->library_order);
    string_pool_free(&result->library_names);
    memory_free(result->library_of);
}

function_id analyze_find_function(const struct query *query, const char *part) {
    const struct subset *subset = query->subset;
    SCOPED(totals_free) struct totals totals = totals_compute(subset, BY_FUNCTION, TOTALS_TOTAL);
    SCOPED(vector_free) u32_vector ranked = totals_rank(&totals, subset, SORT_TOTAL, 0, NULL);
    VECTOR_EACH (id, &ranked) {
        if (strcasestr(profile_function_name(query->profile, *id), part))
            return *id;
    }
    return 0;
}

call_edges analyze_calls(const struct query *query, function_id function, bool callers) {
    SCOPED(calls_free) struct calls calls = calls_compute(query->subset, function);
    call_edges shown = {0};
    VECTOR_EACH (edge, callers ? &calls.callers : &calls.callees) {
        if (edge->function != function && shown.len < CALLS_SHOWN)
            VECTOR_PUSH(&shown, *edge);
    }
    return shown;
}

// Queues them in reverse, since the last one queued is listed first.
static void queue_children(struct call_tree *tree, uint32_t id, double min_percent,
                           u32_vector *queue) {
    call_tree_expand(tree, id);
    const struct call_node *node = &tree->nodes.items[id];
    for (uint32_t i = MIN(node->child_count, id ? CHILDREN_SHOWN : ROOTS_SHOWN); i-- > 0;)
        if (fabs(subset_percent(tree->subset, tree->nodes.items[node->first_child + i].total)) >=
            min_percent)
            VECTOR_PUSH(queue, node->first_child + i);
}

call_nodes analyze_tree(const struct query *query, double min_percent, size_t depth) {
    SCOPED(call_tree_drop) struct call_tree *tree = call_tree_new(query->subset, false);
    SCOPED(vector_free) u32_vector queue = {0};
    call_nodes listed = {0};
    queue_children(tree, 0, min_percent, &queue);
    while (queue.len) {
        uint32_t id = queue.items[--queue.len];
        VECTOR_PUSH(&listed, tree->nodes.items[id]);
        if (tree->nodes.items[id].depth <= depth)
            queue_children(tree, id, min_percent, &queue);
    }
    return listed;
}

static int compare_sizes(const void *a, const void *b, const void *context) {
    const struct change *changes = context;
    return COMPARE(fabs(changes[*(const uint32_t *)b].estimate.delta),
                   fabs(changes[*(const uint32_t *)a].estimate.delta));
}

u32_vector analyze_largest_changes(const struct diff *diff, size_t limit) {
    u32_vector shown = {0};
    for (uint32_t at = 0; at < diff->listed; at++) {
        const struct estimate *estimate = &diff->changes.items[at].estimate;
        if (fabs(estimate->delta) >= LEAST_SHOWN_PERCENT || estimate->verdict != VERDICT_SAME)
            VECTOR_PUSH(&shown, at);
    }
    VECTOR_SORT(&shown, compare_sizes, diff->changes.items);
    shown.len = limit ? MIN(shown.len, limit) : shown.len;
    return shown;
}
