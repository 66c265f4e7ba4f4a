#include "analysis/call_runs.h"

// Zeros for the empty stack, and for one that is not yet known.
static const struct call_run *innermost_run(const struct call_runs *runs, stack_id node) {
    return &runs->innermost.items[id_map_get(&runs->number_of_stack, node)];
}

// Only once the node's innermost run is known.
static struct stack_rest whole_stack(const struct call_runs *runs, stack_id node) {
    const struct call_run *run = innermost_run(runs, node);
    return (struct stack_rest){node, subset_depth(runs->subset, runs->subset->nodes[node].frame),
                               run->repeats + run->rest.calls};
}

struct call_run call_runs_next(const struct call_runs *runs, struct stack_rest rest) {
    struct stack_node node = runs->subset->nodes[rest.node];
    struct call_run run = {subset_site(runs->subset, node.frame, rest.levels - 1)->function, 0,
                           rest};
    for (; run.rest.levels; run.rest.levels--, run.rest.calls--, run.repeats++)
        if (subset_site(runs->subset, node.frame, run.rest.levels - 1)->function != run.function)
            return run;
    const struct call_run *outer = innermost_run(runs, node.parent);
    bool goes_on = outer->function == run.function;
    run.repeats += goes_on ? outer->repeats : 0;
    run.rest = goes_on ? outer->rest : whole_stack(runs, node.parent);
    return run;
}

struct stack_rest call_runs_begin(struct call_runs *runs, stack_id stack) {
    const struct stack_node *nodes = runs->subset->nodes;
    VECTOR_EXTEND(&runs->innermost, 1);
    SCOPED(vector_free) u32_vector unknown = {0};
    for (stack_id id = stack; id && !innermost_run(runs, id)->repeats; id = nodes[id].parent)
        VECTOR_PUSH(&unknown, id);
    for (; unknown.len; unknown.len--) {
        stack_id id = VECTOR_LAST(&unknown);
        uint32_t levels = subset_depth(runs->subset, nodes[id].frame);
        size_t calls = levels + whole_stack(runs, nodes[id].parent).calls;
        struct call_run run = call_runs_next(runs, (struct stack_rest){id, levels, calls});
        *id_map_at(&runs->number_of_stack, id) = (uint32_t)runs->innermost.len;
        VECTOR_PUSH(&runs->innermost, run);
    }
    return whole_stack(runs, stack);
}

void call_runs_free(struct call_runs *runs) {
    vector_free(&runs->innermost);
    id_map_free(&runs->number_of_stack);
}
