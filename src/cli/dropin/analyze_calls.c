// The --callers, --callees and --tree modes of analyze.
#include "analysis/call_tree.h"
#include "analysis/calls.h"
#include "analysis/totals.h"
#include "cli/dropin/analyze.h"
#include "model/numbers.h"

#include <math.h>

enum {
    CALLS_SHOWN = 10,
    NAME_COLUMNS = 80,
    ROOTS_SHOWN = 5,
    CHILDREN_SHOWN = 3,
    TREE_COLUMNS = 50
};

static function_id heaviest_match(const struct subset *subset, const char *wanted) {
    SCOPED(totals_free) struct totals totals = totals_compute(subset, BY_FUNCTION, TOTALS_TOTAL);
    SCOPED(vector_free) u32_vector ranked = totals_rank(&totals, subset, SORT_TOTAL, 0, NULL);
    VECTOR_EACH (id, &ranked) {
        if (strcasestr(profile_function_name(subset->profile, *id), wanted))
            return *id;
    }
    return 0;
}

void analyze_write_calls(struct sink *out, const struct query *query) {
    const struct analyze_settings *settings = invocation_of(query)->settings;
    const char *wanted = settings->callers ? settings->callers : settings->callees;
    function_id function = heaviest_match(query->subset, wanted);
    if (!function) {
        LOCAL_BUFFER(safe);
        dropin_clip(&safe, wanted, SIZE_MAX);
        sink_printf(out, "No function matching '%s' found.\n", buffer_string(&safe));
        return;
    }
    SCOPED(calls_free) struct calls calls = calls_compute(query->subset, function);
    analyze_write_title(out, "%s OF: %s", settings->callers ? "CALLERS" : "CALLEES", wanted);
    size_t shown = 0;
    VECTOR_EACH (edge, settings->callers ? &calls.callers : &calls.callees) {
        if (edge->function == function || shown++ >= CALLS_SHOWN)
            continue;
        sink_printf(out, "%8s (%5.1f%%)  ", number_exact(edge->weight).text,
                    subset_percent(query->subset, edge->weight));
        analyze_write_name(out, invocation_of(query),
                           profile_function_name(query->profile, edge->function), NAME_COLUMNS);
    }
}

// Last first, since they are taken from the end.
static void queue_children(struct call_tree *tree, uint32_t id, double min_percent,
                           u32_vector *queue) {
    call_tree_expand(tree, id);
    const struct call_node *node = &tree->nodes.items[id];
    for (uint32_t i = MIN(node->child_count, id ? CHILDREN_SHOWN : ROOTS_SHOWN); i-- > 0;)
        if (fabs(subset_percent(tree->subset, tree->nodes.items[node->first_child + i].total)) >=
            min_percent)
            VECTOR_PUSH(queue, node->first_child + i);
}

void analyze_write_tree(struct sink *out, const struct query *query) {
    const struct analyze_settings *settings = invocation_of(query)->settings;
    analyze_write_title(out, "CALL TREE (min %s%s%% of samples, depth %zu)",
                        number_exact(settings->min_percent).text,
                        settings->min_percent == trunc(settings->min_percent) ? ".0" : "",
                        settings->tree_depth);
    SCOPED(call_tree_drop) struct call_tree *tree = call_tree_new(query->subset, false);
    SCOPED(vector_free) u32_vector queue = {0};
    queue_children(tree, 0, settings->min_percent, &queue);
    while (queue.len) {
        uint32_t id = queue.items[--queue.len];
        struct call_node node = tree->nodes.items[id];
        sink_repeat(out, "    ", node.depth > 1 ? node.depth - 2 : 0);
        sink_printf(out, "%s%5.1f%% (%4.1f%% self) ", node.depth > 1 ? "└── " : "",
                    subset_percent(query->subset, node.total),
                    subset_percent(query->subset, node.self));
        analyze_write_name(out, invocation_of(query),
                           profile_function_name(query->profile, node.function), TREE_COLUMNS);
        if (node.depth <= settings->tree_depth)
            queue_children(tree, id, settings->min_percent, &queue);
        if (!queue.len || tree->nodes.items[VECTOR_LAST(&queue)].depth == 1)
            sink_char(out, '\n');
    }
}
