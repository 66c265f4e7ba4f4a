// A profile after selection: what every command analyses. It has the profile's shape, and borrows
// whichever tables the selection left alone. Nodes without samples may remain.
#pragma once

#include "base/workers.h"
#include "model/profile.h"
#include "select/row_list.h"
#include "select/selection.h"
#include "select/stack_order.h"
#include "select/windows.h"

// Rows may come in no order of their stacks, so a pass prefetches this far ahead.
enum { ROWS_AHEAD = 32 };

// Of the samples that end in one frame.
struct self_sums {
    double weight, count, cpu;
};

struct subset {
    const struct profile *profile; // for strings, functions, libraries, threads and tags
    const struct weight *weight;
    weight_id weight_id;
    struct time_range time;
    struct windows during;

    const struct frame *frames;
    const struct site *inlined;
    const struct stack_node *nodes; // several may be the same stack
    size_t frame_count, node_count;

    // The members of a row_list. Several rows may share a thread and stack; no stack is empty.
    const struct row *rows;
    const double *weights, *counts, *cpu, *squares;
    const uint32_t *origins;
    size_t row_count;

    // By the profile's edges, where it has any and the selection changed nothing; else NULL. Totals
    // and calls then come from these, and not from the stacks.
    const double *edge_weights;

    double total, count;
    double magnitude;     // the sum of absolute weights
    double base;          // what a file of differences subtracted, whatever the selection; or 0
    bool count_is_weight; // in every row
    // All weights are whole and none is negative, so that any way to add them up gives the same.
    bool is_plain;
    unsigned states; // a bit for each enum cpu_state that a row has
    unsigned jobs;   // how many threads are worth starting on one pass over it

    // The rows before threads and stacks were filtered, with the profile's own stacks.
    struct row_list weighed;
    double whole;          // the weight's total before any selection
    double stackless;      // the weight of the samples that `weighed` would hold if they had stacks
    bool nothing_recorded; // no sample with a stack has any weight, whatever the selection
    bool *thread_selected;
    struct warnings warnings; // about filters that matched nothing
    struct warnings doubts;   // about files that lack what a filter needs

    // The rest is private.
    struct subset_storage {
        struct weight_column in_range;
        struct row_store weighed, filtered;
        VECTOR(struct frame) frames;
        VECTOR(struct site) inlined;
        struct stack_tree stacks;
        struct task ahead;
        struct stack_order *order;
        bool borrows_order;
        double *subtree_weights;
        struct self_sums *self_sums;
        pthread_mutex_t order_lock, subtree_lock, self_lock;
    } * own;
};

// The profile must outlive the subset, and should have kept what selection_needs says. The
// selection must have passed selection_check.
struct subset *subset_new(const struct profile *profile, const struct selection *selection,
                          const struct limits *limits, struct error *err);
void subset_drop(struct subset **subset); // *subset may be NULL

// The row's index in the profile, where it has its stack as that was recorded.
static inline size_t subset_origin(const struct subset *subset, size_t row) {
    return subset->origins ? subset->origins[row] : row;
}

static inline bool subset_has_state(const struct subset *subset, enum cpu_state state) {
    return subset->states >> state & 1;
}

// Whether the weight measures nothing but waiting, as `wait` and `lock` do.
bool weight_is_of_waits(const struct subset *subset);

// Level 0 is the outermost, and frame_depth() - 1 the innermost.
static inline const struct site *subset_site(const struct subset *subset, frame_id id,
                                             uint32_t level) {
    const struct frame *frame = &subset->frames[id];
    return level ? &subset->inlined[frame->first_inlined + level - 1] : &frame->site;
}

static inline uint32_t subset_depth(const struct subset *subset, frame_id id) {
    return frame_depth(&subset->frames[id]);
}

static inline const struct site *subset_innermost(const struct subset *subset, frame_id id) {
    return subset_site(subset, id, subset->frames[id].inlined_count);
}

// The frame's flags, with FRAME_INLINED for every level but the outermost.
static inline unsigned subset_flags(const struct subset *subset, frame_id id, uint32_t level) {
    return subset->frames[id].flags | (level ? FRAME_INLINED : 0U);
}

// A share of the magnitude, from -100 to 100; or of the base, if there is one.
static inline double subset_percent(const struct subset *subset, double weight) {
    double whole = subset->base > 0 ? subset->base : subset->magnitude;
    return whole > 0 ? 100 * weight / whole : 0;
}

// For a pass over the rows that reads `table`, which has an item of `size` bytes for each stack.
static inline void subset_prefetch_ahead(const struct subset *subset, size_t row, const void *table,
                                         size_t size) {
    if (row + ROWS_AHEAD < subset->row_count)
        cache_prefetch((const char *)table + size * subset->rows[row + ROWS_AHEAD].stack);
}

static inline void subset_add_row(const struct subset *subset, size_t row, struct self_sums *sums) {
    sums->weight += subset->weights[row];
    sums->count += subset->counts[row];
    sums->cpu += subset->cpu ? subset->cpu[row] : 0;
}

// These three are made on first use, by any thread, and kept. The second is by stack id, and the
// third by frame.
const struct stack_order *subset_order(const struct subset *subset);
const double *subset_subtree_weights(const struct subset *subset);
const struct self_sums *subset_self_sums(const struct subset *subset);

// The order depends only on the stacks, so subsets that left the profile's stacks alone can share
// one. `*shared` is made if it is NULL; the caller frees it, after those subsets.
void subset_share_order(struct subset *subset, struct stack_order **shared);

// Lets another core, if it has jobs, start on all three. Not for a huge tree, so that they do
// not add to the memory of what comes before their use.
void subset_work_ahead(struct subset *subset);

// How many of `jobs` are worth starting on it.
unsigned subset_share(const struct subset *subset, unsigned jobs);

// By stack id: the weight of the samples that end there. The caller frees it.
double *subset_own_weights(const struct subset *subset);

// Turns each stack's own amount into that of its subtree.
void subset_roll_up(const struct subset *subset, double *amounts);

// Replaces `functions` with those of the stack, outermost first.
void subset_stack_functions(const struct subset *subset, stack_id stack, u32_vector *functions);
