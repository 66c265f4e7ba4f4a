#include "select/subset.h"

#include "select/filter.h"

#include <math.h>

enum { BACKGROUND_NODES_MIN = 50000 };
static const double WHOLE_FROM = 0x1p52; // doubles have no fraction from here on

static void add_up(struct subset *subset) {
    double total = 0, count = 0, magnitude = 0;
    double roughness = 0; // stays 0 while weights are whole and not negative
    bool differs = false;
    unsigned states = 0;
    for (size_t i = 0; i < subset->row_count; i++) {
        double weight = subset->weights[i];
        total += weight;
        count += subset->counts[i];
        magnitude += fabs(weight);
        roughness += fabs(fabs(weight) + WHOLE_FROM - WHOLE_FROM - weight);
        differs |= subset->counts[i] != weight;
        states |= 1U << row_state(&subset->rows[i]);
    }
    subset->is_plain = roughness == 0 && magnitude < WHOLE_FROM;
    subset->states = states;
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
                              .jobs = 1,
                              .frames = profile->frames.items,
                              .inlined = profile->inlined.items,
                              .nodes = profile->stacks.nodes.items,
                              .frame_count = profile->frames.len,
                              .node_count = profile->stacks.nodes.len,
                              .thread_selected = NEW_ZEROED(bool, profile->threads.len),
                              .own = NEW(struct subset_storage)};
    pthread_mutex_init(&subset->own->order_lock, NULL);
    pthread_mutex_init(&subset->own->subtree_lock, NULL);
    pthread_mutex_init(&subset->own->self_lock, NULL);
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
        stack_order_drop(&own->order);
    memory_free(own->subtree_weights);
    memory_free(own->self_sums);
    pthread_mutex_destroy(&own->order_lock);
    pthread_mutex_destroy(&own->subtree_lock);
    pthread_mutex_destroy(&own->self_lock);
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

const struct stack_order *subset_order(const struct subset *subset) {
    struct subset_storage *own = subset->own;
    pthread_mutex_lock(&own->order_lock);
    if (!own->order)
        own->order = stack_order_new(subset->nodes, subset->node_count);
    pthread_mutex_unlock(&own->order_lock);
    return own->order;
}

void subset_share_order(struct subset *subset, struct stack_order **shared) {
    task_join(&subset->own->ahead);
    if (subset->nodes != subset->profile->stacks.nodes.items || (subset->own->order && *shared))
        return;
    if (!*shared)
        *shared = subset->own->order ? subset->own->order
                                     : stack_order_new(subset->nodes, subset->node_count);
    subset->own->order = *shared;
    subset->own->borrows_order = true;
}

const double *subset_subtree_weights(const struct subset *subset) {
    struct subset_storage *own = subset->own;
    pthread_mutex_lock(&own->subtree_lock);
    if (!own->subtree_weights) {
        own->subtree_weights = subset_own_weights(subset);
        subset_roll_up(subset, own->subtree_weights);
    }
    pthread_mutex_unlock(&own->subtree_lock);
    return own->subtree_weights;
}

const struct self_sums *subset_self_sums(const struct subset *subset) {
    struct subset_storage *own = subset->own;
    pthread_mutex_lock(&own->self_lock);
    if (!own->self_sums) {
        struct self_sums *sums = own->self_sums = NEW_ZEROED(struct self_sums, subset->frame_count);
        for (size_t i = 0; i < subset->row_count; i++) {
            subset_prefetch_ahead(subset, i, subset->nodes, sizeof *subset->nodes);
            subset_add_row(subset, i, &sums[subset->nodes[subset->rows[i].stack].frame]);
        }
    }
    pthread_mutex_unlock(&own->self_lock);
    return own->self_sums;
}

// Whoever waits for the weights can make the order meanwhile.
static void work_ahead(void *subset) {
    subset_subtree_weights(subset);
    subset_order(subset);
    subset_self_sums(subset);
}

void subset_work_ahead(struct subset *subset) {
    if (subset->jobs > 1 && !stacks_are_huge(subset->node_count))
        task_start(&subset->own->ahead, work_ahead, subset);
}

unsigned subset_share(const struct subset *subset, unsigned jobs) {
    return subset->node_count >= BACKGROUND_NODES_MIN ? MAX(jobs, 1) : 1;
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
