#include "analysis/walk.h"

#include <math.h>

// An inverted walk steps along each stack by itself, which is quadratic in a deep recursion with
// samples at many levels. Bundling stacks cures that, but its index has a cost, so it starts only
// when branches this deep and crowded have taken several steps for each node of the profile.
enum { DEEP = 128, CROWDED = 128, CHEAP_STEPS_PER_NODE = 8 };

struct branch walk_begin(struct walk *walk, size_t function_count) {
    walk->child_of_function = NEW_ZEROED(uint32_t, function_count);
    struct branch root = {.strands.count = walk->runs.len};
    VECTOR_EACH (run, &walk->runs) {
        run->order = walk->inverted ? NULL : subset_order(run->subset);
        root.magnitude += run->subset->magnitude * run->scale;
        root.total[run->side] += run->subset->total * run->scale;
        walk->cheap_steps_left += CHEAP_STEPS_PER_NODE * run->subset->node_count;
        VECTOR_PUSH(&walk->strands, (struct strand){.run = (uint32_t)(run - walk->runs.items)});
    }
    return root;
}

void walk_free(struct walk *walk) {
    VECTOR_EACH (run, &walk->runs) {
        shared_callers_free(&run->shared);
    }
    vector_free(&walk->runs);
    vector_free(&walk->children);
    vector_free(&walk->strands);
    vector_free(&walk->stepped);
    vector_free(&walk->child_of_stepped);
    memory_free(walk->child_of_function);
}

// Adds the strand to the child for the function that it has reached, and returns that child.
static inline struct branch *join_child(struct walk *walk, const struct walk_run *run,
                                        frame_id frame, struct strand strand) {
    uint32_t function = subset_site(run->subset, frame, strand.level)->function;
    function = run->numbers ? run->numbers[function] : function;
    uint32_t *place = &walk->child_of_function[function];
    if (!*place) {
        VECTOR_PUSH(&walk->children, (struct branch){function, .flags = ~0U});
        *place = (uint32_t)walk->children.len;
    }
    VECTOR_PUSH(&walk->stepped, strand);
    VECTOR_PUSH(&walk->child_of_stepped, *place - 1);
    struct branch *child = &walk->children.items[*place - 1];
    child->strands.count++;
    child->flags &= subset_flags(run->subset, frame, strand.level);
    child->magnitude += strand.magnitude * run->scale;
    child->total[run->side] += strand.weight * run->scale;
    return child;
}

static struct strand new_strand(const struct walk_run *run, uint32_t run_index, uint32_t at,
                                stack_id stack) {
    double weight = run->weights[stack];
    return (struct strand){run_index, at, .weight = weight,
                           .magnitude = run->magnitudes ? run->magnitudes[stack] : fabs(weight)};
}

static double own_weight(const struct walk_run *run, uint32_t position, struct ordered_node node) {
    if (run->own)
        return run->own[node.id];
    double weight = run->weights[node.id];
    for (uint32_t at = position + 1; at < node.end; at = stack_order_at(run->order, at).end)
        weight -= run->weights[stack_order_at(run->order, at).id];
    return weight;
}

static inline void reach_callee(struct walk *walk, const struct walk_run *run,
                                struct strand strand) {
    struct ordered_node node = stack_order_at(run->order, strand.at);
    struct branch *child = join_child(walk, run, node.frame, strand);
    if (!run->own && !run->derives_own)
        return;
    bool is_innermost = strand.level + 1 == subset_depth(run->subset, node.frame);
    child->goes_on |= !is_innermost || node.end > strand.at + 1;
    child->ending += is_innermost ? own_weight(run, strand.at, node) * run->scale : 0;
}

static void step_down(struct walk *walk, struct strand strand) {
    const struct walk_run *run = &walk->runs.items[strand.run];
    struct ordered_node node = stack_order_at(run->order, strand.at);
    if (++strand.level < subset_depth(run->subset, node.frame)) {
        reach_callee(walk, run, strand);
        return;
    }
    for (uint32_t at = strand.at + 1; at < node.end; at = stack_order_at(run->order, at).end) {
        struct strand callee = new_strand(run, strand.run, at, stack_order_at(run->order, at).id);
        if (callee.magnitude != 0)
            reach_callee(walk, run, callee);
    }
}

static inline void reach_caller(struct walk *walk, const struct walk_run *run,
                                struct strand strand) {
    struct stack_node node = run->subset->nodes[strand.at];
    struct branch *child = join_child(walk, run, node.frame, strand);
    const struct bundle *bundle = strand.bundle ? &run->shared.bundles.items[strand.bundle] : NULL;
    if (strand.level > 0 || (bundle ? strand.at != bundle->last : node.parent != 0)) {
        child->goes_on = true;
        return;
    }
    child->goes_on |= bundle && bundle->first_child;
    child->ending += (bundle ? bundle->ending : strand.weight) * run->scale;
}

static void enter_frame(struct walk *walk, const struct walk_run *run, struct strand strand) {
    strand.level = subset_depth(run->subset, run->subset->nodes[strand.at].frame) - 1;
    reach_caller(walk, run, strand);
}

static void enter_bundles(struct walk *walk, uint32_t run_index, uint32_t parent) {
    const struct walk_run *run = &walk->runs.items[run_index];
    const struct bundle *bundles = run->shared.bundles.items;
    for (uint32_t id = bundles[parent].first_child; id; id = bundles[id].next_sibling)
        enter_frame(walk, run,
                    (struct strand){run_index, bundles[id].first, 0, id, bundles[id].weight,
                                    bundles[id].magnitude});
}

static void enter_leaves(struct walk *walk, uint32_t run_index) {
    const struct walk_run *run = &walk->runs.items[run_index];
    for (stack_id stack = 1; stack < run->subset->node_count; stack++) {
        struct strand leaf = new_strand(run, run_index, stack, stack);
        if (leaf.magnitude != 0)
            enter_frame(walk, run, leaf);
    }
}

static void step_up(struct walk *walk, struct strand strand, bool bundling) {
    struct walk_run *run = &walk->runs.items[strand.run];
    stack_id caller = run->subset->nodes[strand.at].parent;
    if (!strand.at) {
        enter_leaves(walk, strand.run);
    } else if (strand.level > 0) {
        strand.level--;
        reach_caller(walk, run, strand);
    } else if (strand.bundle && strand.at == run->shared.bundles.items[strand.bundle].last) {
        enter_bundles(walk, strand.run, strand.bundle);
    } else if (caller && bundling && !strand.bundle) {
        VECTOR_PUSH(&run->shared.loose,
                    (struct weighed_stack){caller, strand.weight, strand.magnitude});
    } else if (caller) {
        strand.at = caller;
        enter_frame(walk, run, strand);
    }
}

static void step_all_up(struct walk *walk, struct strands strands, uint32_t depth) {
    bool is_costly = depth >= DEEP && strands.count >= CROWDED;
    if (is_costly)
        walk->cheap_steps_left -= MIN(walk->cheap_steps_left, strands.count);
    bool bundling = is_costly && !walk->cheap_steps_left;
    for (size_t i = 0; i < strands.count; i++)
        step_up(walk, walk->strands.items[strands.first + i], bundling);
    for (uint32_t i = 0; bundling && i < walk->runs.len; i++) {
        struct walk_run *run = &walk->runs.items[i];
        if (run->shared.loose.len)
            enter_bundles(walk, i, shared_callers_bundle(&run->shared, run->subset));
    }
}

// The children's strands take the place of their parent's if they fit, to save memory.
static void deal_strands(struct walk *walk, struct strands parent, uint32_t depth) {
    size_t next = parent.first;
    if (walk->stepped.len > parent.count) {
        next = walk->strands.len;
        VECTOR_RESERVE(&walk->strands, next + walk->stepped.len);
        walk->strands.len += walk->stepped.len;
    }
    VECTOR_EACH (child, &walk->children) {
        walk->child_of_function[child->function] = 0;
        child->depth = depth + 1;
        child->strands.first = next;
        next += child->strands.count;
        child->strands.count = 0;
    }
    for (size_t i = 0; i < walk->stepped.len; i++) {
        struct strands *strands = &walk->children.items[walk->child_of_stepped.items[i]].strands;
        walk->strands.items[strands->first + strands->count++] = walk->stepped.items[i];
    }
}

void walk_split(struct walk *walk, struct strands strands, uint32_t depth) {
    walk->children.len = walk->stepped.len = walk->child_of_stepped.len = 0;
    if (walk->inverted)
        step_all_up(walk, strands, depth);
    else
        for (size_t i = 0; i < strands.count; i++)
            step_down(walk, walk->strands.items[strands.first + i]);
    deal_strands(walk, strands, depth);
}
