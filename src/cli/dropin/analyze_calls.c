// The --callers, --callees and --tree modes of analyze.
#include "cli/dropin/analyze.h"
#include "model/numbers.h"

#include <math.h>

enum { NAME_COLUMNS = 80, TREE_COLUMNS = 50 };

void analyze_write_calls(struct rendering *to, const struct query *query,
                         const struct analyze_settings *settings) {
    const char *wanted = settings->callers ? settings->callers : settings->callees;
    function_id function = analyze_find_function(query, wanted);
    if (!function) {
        LOCAL_BUFFER(safe);
        dropin_clip(&safe, wanted, SIZE_MAX);
        sink_printf(to->out, "No function matching '%s' found.\n", buffer_string(&safe));
        return;
    }
    SCOPED(vector_free)
    call_edges edges = analyze_calls(query, function, settings->callers != NULL);
    analyze_write_title(to->out, "%s OF: %s", settings->callers ? "CALLERS" : "CALLEES", wanted);
    VECTOR_EACH (edge, &edges) {
        sink_printf(to->out, "%8s (%5.1f%%)  ", number_exact(edge->weight).text,
                    subset_percent(query->subset, edge->weight));
        analyze_write_name(to, profile_function_name(query->profile, edge->function), NAME_COLUMNS);
    }
}

void analyze_write_tree(struct rendering *to, const struct query *query,
                        const struct analyze_settings *settings) {
    analyze_write_title(to->out, "CALL TREE (min %s%s%% of samples, depth %zu)",
                        number_exact(settings->min_percent).text,
                        settings->min_percent == trunc(settings->min_percent) ? ".0" : "",
                        settings->tree_depth);
    SCOPED(vector_free)
    call_nodes nodes = analyze_tree(query, settings->min_percent, settings->tree_depth);
    VECTOR_EACH (node, &nodes) {
        sink_repeat(to->out, "    ", node->depth > 1 ? node->depth - 2 : 0);
        sink_printf(to->out, "%s%5.1f%% (%4.1f%% self) ", node->depth > 1 ? "└── " : "",
                    subset_percent(query->subset, node->total),
                    subset_percent(query->subset, node->self));
        analyze_write_name(to, profile_function_name(query->profile, node->function), TREE_COLUMNS);
        if (node == &VECTOR_LAST(&nodes) || node[1].depth == 1)
            sink_char(to->out, '\n');
    }
}
