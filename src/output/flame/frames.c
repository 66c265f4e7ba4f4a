#include "output/flame/frames.h"

#include "analysis/walk.h"

#include <math.h>

// What one run needs beside its subset, by stack id.
struct run_tables {
    double *own_weights;
    double *widths; // only when weights have both signs
};

// A frame that is yet to be visited.
struct pending {
    struct branch branch;
    size_t strands_in_use; // by it and the frames that are visited after it
};

struct tour {
    const struct flame *flame;
    double min_width;
    struct walk walk;
    struct run_tables *tables;      // by run
    VECTOR(struct pending) pending; // the last is next
};

static void tour_free(struct tour *tour) {
    for (size_t i = 0; i < tour->flame->runs.len; i++) {
        memory_free(tour->tables[i].own_weights);
        memory_free(tour->tables[i].widths);
    }
    memory_free(tour->tables);
    walk_free(&tour->walk);
    vector_free(&tour->pending);
}

static double *stack_widths(const struct subset *subset, bool inverted) {
    double *widths = NEW_ZEROED(double, subset->node_count);
    for (size_t i = 0; i < subset->row_count; i++)
        widths[subset->rows[i].stack] += fabs(subset->weights[i]);
    if (!inverted)
        subset_roll_up(subset, widths);
    return widths;
}

static void add_run(struct tour *tour, const struct flame_run *run) {
    const struct subset *subset = run->subset;
    struct run_tables *tables = &tour->tables[tour->walk.runs.len];
    bool inverted = tour->walk.inverted;
    if (subset->magnitude != fabs(subset->total))
        tables->widths = stack_widths(subset, inverted);
    tables->own_weights = subset_own_weights(subset);
    const double *weights = inverted ? tables->own_weights : subset_subtree_weights(subset);
    VECTOR_PUSH(&tour->walk.runs,
                (struct walk_run){subset, run->numbers, run->side, run->scale, .weights = weights,
                                  .magnitudes = tables->widths});
}

static struct flame_frame frame_of(struct tour *tour, const struct branch *branch) {
    struct flame_frame frame = {branch->function, branch->depth, branch->flags,
                                .width = branch->magnitude};
    memcpy(frame.total, branch->total, sizeof frame.total);
    if (tour->walk.inverted && frame.depth == 1)
        memcpy(frame.self, frame.total, sizeof frame.self);
    for (size_t i = 0; !tour->walk.inverted && i < branch->strands.count; i++) {
        const struct strand *strand = &tour->walk.strands.items[branch->strands.first + i];
        const struct flame_run *run = &tour->flame->runs.items[strand->run];
        stack_id stack = walk_stack_ending(&tour->walk, strand);
        frame.self[run->side] += tour->tables[strand->run].own_weights[stack] * run->scale;
    }
    return frame;
}

static int compare_narrowest_first(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct branch *first = a, *second = b;
    int order = COMPARE(first->magnitude, second->magnitude);
    return order ? order : COMPARE(second->function, first->function);
}

// Queues the children that are wide enough, and sums the widths of both kinds in the frame.
static void queue_children(struct tour *tour, const struct pending *parent,
                           struct flame_frame *frame) {
    struct walk *walk = &tour->walk;
    walk->strands.len = parent->strands_in_use;
    walk_split(walk, parent->branch.strands, frame->depth);
    VECTOR_SORT(&walk->children, compare_narrowest_first, NULL);
    VECTOR_EACH (child, &walk->children) {
        bool is_narrow = child->magnitude < tour->min_width;
        *(is_narrow ? &frame->narrow : &frame->wide) += child->magnitude;
        if (!is_narrow)
            VECTOR_PUSH(&tour->pending, (struct pending){*child, walk->strands.len});
    }
}

bool flame_visit_frames(const struct flame *flame, bool inverted, struct flame_limits limits,
                        flame_visitor *visit, void *context) {
    SCOPED(tour_free)
    struct tour tour = {flame, .walk.inverted = inverted,
                        .tables = NEW_ZEROED(struct run_tables, flame->runs.len)};
    VECTOR_EACH (run, &flame->runs) {
        add_run(&tour, run);
    }
    struct branch root = walk_begin(&tour.walk, flame->functions.len);
    tour.min_width = root.magnitude * limits.min_percent / 100;
    VECTOR_PUSH(&tour.pending, (struct pending){root, tour.walk.strands.len});
    bool too_deep = false;
    while (tour.pending.len) {
        struct pending next = tour.pending.items[--tour.pending.len];
        if (limits.max_depth && next.branch.depth > limits.max_depth) {
            too_deep = true;
            continue;
        }
        struct flame_frame frame = frame_of(&tour, &next.branch);
        queue_children(&tour, &next, &frame);
        visit(context, &frame);
    }
    return too_deep;
}
