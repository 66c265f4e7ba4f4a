#include "select/subset.h"

#include "select/filter.h"

#include <math.h>

enum { BACKGROUND_NODES_MIN = 50000 };

static void add_up(struct subset *subset) {
    double total = 0, count = 0, magnitude = 0;
    bool differs = false;
    for (size_t i = 0; i < subset->row_count; i++) {
        total += subset->weights[i];
        count += subset->counts[i];
        magnitude += fabs(subset->weights[i]);
        differs |= subset->counts[i] != subset->weights[i];
    }
    subset->total = total;
    subset->count = count;
    subset->magnitude = magnitude;
    subset->count_is_weight = !differs;
}

static void find_edges(struct subset *subset) {
    const struct profile *profile = subset->profile;
    if (profile->edges.list.len && subset->nodes == profile->stacks.nodes.items &&
        subset->row_count && subset->row_count == subset->weighed.len)
        subset->edge_weights = profile->edges.weights.items[subset->weight_id].items;
}

static bool apply(struct filter *filter) {
    if (!filter_weigh(filter))
        return false;
    filter_set_rows(filter->subset, filter->subset->weighed);
    if (!filter_samples(filter) || !filter_reshape(filter))
        return false;
    add_up(filter->subset);
    find_edges(filter->subset);
    filter_explain_emptiness(filter);
    return true;
}

struct subset *subset_new(const struct profile *profile, const struct selection *selection,
                          const struct limits *limits, struct error *err) {
    struct subset *subset = NEW(struct subset);
    *subset = (struct subset){.profile = profile,
                              .time = selection->time,
                              .frames = profile->frames.items,
                              .inlined = profile->inlined.items,
                              .nodes = profile->stacks.nodes.items,
                              .frame_count = profile->frames.len,
                              .node_count = profile->stacks.nodes.len,
                              .thread_selected = NEW_ZEROED(bool, profile->threads.len),
                              .own = NEW(struct subset_storage)};
    if (!apply(&(struct filter){profile, subset, selection, limits, err}))
        subset_drop(&subset);
    return subset;
}

void subset_drop(struct subset **subset) {
    if (!*subset)
        return;
    struct subset_storage *own = (*subset)->own;
    task_join(&own->ahead);
    vector_free(&own->frames);
    vector_free(&own->inlined);
    stack_tree_free(&own->stacks);
    weight_column_free(&own->in_range);
    row_store_free(&own->weighed);
    row_store_free(&own->filtered);
    if (!own->borrows_order)
        memory_free(own->order);
    memory_free(own->subtree_weights);
    memory_free(own);
    windows_free(&(*subset)->during);
    memory_free((*subset)->thread_selected);
    warnings_free(&(*subset)->warnings);
    warnings_free(&(*subset)->doubts);
    memory_free(*subset);
    *subset = NULL;
}

bool weight_is_of_waits(const struct subset *subset) {
    struct text name = profile_text(subset->profile, subset->weight->name);
    return text_is(name, "wait") || text_is(name, "lock") || text_is(name, "io") ||
           text_is(name, "delay");
}

// Two passes in id order, with no pointers to chase: subtree sizes, then positions.
static void make_order(const struct subset *subset) {
    const struct stack_node *nodes = subset->nodes;
    uint32_t count = (uint32_t)subset->node_count;
    // Holds a node's number of descendants until it is placed, then its next child's position.
    OWNED uint32_t *slots = NEW_ZEROED(uint32_t, count);
    for (stack_id id = count - 1; id > 0; id--)
        slots[nodes[id].parent] += slots[id] + 1;
    struct ordered_node *order = NEW_ARRAY(struct ordered_node, count);
    order[0] = (struct ordered_node){.end = count};
    slots[0] = 1;
    for (stack_id id = 1; id < count; id++) {
        uint32_t position = slots[nodes[id].parent];
        uint32_t end = position + slots[id] + 1;
        slots[nodes[id].parent] = end;
        slots[id] = position + 1;
        order[position] = (struct ordered_node){id, nodes[id].frame, end};
    }
    subset->own->order = order;
}

void subset_roll_up(const struct subset *subset, double *amounts) {
    for (size_t id = subset->node_count - 1; id > 0; id--)
        amounts[subset->nodes[id].parent] += amounts[id];
}

double *subset_own_weights(const struct subset *subset) {
    double *weights = NEW_ZEROED(double, subset->node_count);
    for (size_t i = 0; i < subset->row_count; i++)
        weights[subset->rows[i].stack] += subset->weights[i];
    return weights;
}

static void make_subtree_weights(const struct subset *subset) {
    double *weights = subset_own_weights(subset);
    subset_roll_up(subset, weights);
    subset->own->subtree_weights = weights;
}

static void make_both(void *subset) {
    make_order(subset);
    make_subtree_weights(subset);
}

void subset_work_ahead(struct subset *subset, unsigned jobs) {
    if (jobs > 1 && subset->node_count >= BACKGROUND_NODES_MIN)
        task_start(&subset->own->ahead, make_both, subset);
}

const struct ordered_node *subset_order(const struct subset *subset) {
    task_join(&subset->own->ahead);
    if (!subset->own->order)
        make_order(subset);
    return subset->own->order;
}

void subset_share_order(struct subset *subset, struct ordered_node **shared) {
    task_join(&subset->own->ahead);
    if (subset->nodes != subset->profile->stacks.nodes.items || subset->own->order)
        return;
    if (!*shared) {
        make_order(subset);
        *shared = subset->own->order;
    }
    subset->own->order = *shared;
    subset->own->borrows_order = true;
}

const double *subset_subtree_weights(const struct subset *subset) {
    task_join(&subset->own->ahead);
    if (!subset->own->subtree_weights)
        make_subtree_weights(subset);
    return subset->own->subtree_weights;
}

unsigned subset_share(const struct subset *subset, unsigned jobs) {
    subset_order(subset);
    subset_subtree_weights(subset);
    return subset->node_count >= BACKGROUND_NODES_MIN ? jobs : 1;
}

void subset_stack_functions(const struct subset *subset, stack_id stack, u32_vector *functions) {
    size_t len = 0;
    for (stack_id id = stack; id; id = subset->nodes[id].parent)
        len += subset_depth(subset, subset->nodes[id].frame);
    VECTOR_RESERVE(functions, len);
    functions->len = len;
    for (stack_id id = stack; id; id = subset->nodes[id].parent) {
        frame_id frame = subset->nodes[id].frame;
        for (uint32_t level = subset_depth(subset, frame); level-- > 0;)
            functions->items[--len] = subset_site(subset, frame, level)->function;
    }
}
