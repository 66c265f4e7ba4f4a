#include "output/flame/walk.h"

#include <math.h>

struct sums {
    double width, weight;
};

struct walked_run {
    struct flame_run run;
    struct sums *sums; // by stack; top-down, with its descendants
    // The rest is for walking top-down. Rows are listed by stack, and counted from 1.
    const struct ordered_node *order;
    uint32_t *first_row, *next_row;
};

// One of the real stacks that a frame stands for, and how far along it the frame is.
struct cursor {
    uint32_t run;
    uint32_t at; // a position in the subset's order; inverted, a stack id
    uint32_t level;
    uint32_t function;
    struct sums sums;
};

struct pending {
    struct flame_frame frame;
    size_t first_cursor, cursor_count;
};

// `pending` and `cursors` are stacks that grow and shrink together.
struct walk {
    const struct flame *flame;
    bool inverted;
    double min_width;
    struct walked_run *runs;
    VECTOR(struct pending) pending;
    VECTOR(struct cursor) cursors, stepped;
    flame_rows rows;
    uint32_t *place_of_function; // in `pending`, from 1; zero between frames
};

static struct walked_run prepare_run(struct flame_run run, bool inverted) {
    const struct subset *subset = run.subset;
    struct walked_run walked = {run, .sums = NEW_ZEROED(struct sums, subset->node_count)};
    for (size_t i = 0; i < subset->row_count; i++) {
        walked.sums[subset->rows[i].stack].width += fabs(subset->weights[i]);
        walked.sums[subset->rows[i].stack].weight += subset->weights[i];
    }
    if (inverted)
        return walked;
    for (size_t id = subset->node_count - 1; id > 0; id--) {
        walked.sums[subset->nodes[id].parent].width += walked.sums[id].width;
        walked.sums[subset->nodes[id].parent].weight += walked.sums[id].weight;
    }
    walked.order = subset_order(subset);
    walked.first_row = NEW_ZEROED(uint32_t, subset->node_count);
    walked.next_row = NEW_ARRAY(uint32_t, subset->row_count + 1);
    for (uint32_t row = (uint32_t)subset->row_count; row > 0; row--) {
        walked.next_row[row] = walked.first_row[subset->rows[row - 1].stack];
        walked.first_row[subset->rows[row - 1].stack] = row;
    }
    return walked;
}

static void walk_free(struct walk *walk) {
    for (size_t i = 0; i < walk->flame->runs.len; i++) {
        memory_free(walk->runs[i].sums);
        memory_free(walk->runs[i].first_row);
        memory_free(walk->runs[i].next_row);
    }
    memory_free(walk->runs);
    memory_free(walk->place_of_function);
    vector_free(&walk->pending);
    vector_free(&walk->cursors);
    vector_free(&walk->stepped);
    vector_free(&walk->rows);
}

// Adds the cursor to the child of `parent` that it has reached.
static void step_to(struct walk *walk, const struct flame_frame *parent, frame_id frame,
                    struct cursor cursor) {
    const struct flame_run *run = &walk->runs[cursor.run].run;
    cursor.function = run->numbers[subset_site(run->subset, frame, cursor.level)->function];
    VECTOR_PUSH(&walk->stepped, cursor);
    uint32_t *place = &walk->place_of_function[cursor.function];
    if (!*place) {
        VECTOR_PUSH(&walk->pending,
                    (struct pending){.frame = {cursor.function, parent->depth + 1, .flags = ~0U}});
        *place = (uint32_t)walk->pending.len;
    }
    struct pending *child = &walk->pending.items[*place - 1];
    child->cursor_count++;
    child->frame.flags &= subset_flags(run->subset, frame, cursor.level);
    child->frame.width += cursor.sums.width * run->scale;
    child->frame.total[run->side] += cursor.sums.weight * run->scale;
}

static void step_to_innermost(struct walk *walk, const struct flame_frame *parent,
                              struct cursor cursor) {
    const struct subset *subset = walk->runs[cursor.run].run.subset;
    cursor.level = subset_depth(subset, subset->nodes[cursor.at].frame) - 1;
    step_to(walk, parent, subset->nodes[cursor.at].frame, cursor);
}

static void step_up(struct walk *walk, const struct flame_frame *frame, struct cursor cursor) {
    const struct walked_run *run = &walk->runs[cursor.run];
    const struct subset *subset = run->run.subset;
    if (!frame->depth) {
        for (stack_id id = 1; id < subset->node_count; id++)
            if (run->sums[id].width > 0)
                step_to_innermost(walk, frame,
                                  (struct cursor){cursor.run, id, .sums = run->sums[id]});
    } else if (cursor.level > 0) {
        cursor.level--;
        step_to(walk, frame, subset->nodes[cursor.at].frame, cursor);
    } else if (subset->nodes[cursor.at].parent) {
        cursor.at = subset->nodes[cursor.at].parent;
        step_to_innermost(walk, frame, cursor);
    }
}

static void take_rows(struct walk *walk, struct flame_frame *frame, const struct walked_run *run,
                      stack_id stack) {
    for (uint32_t at = run->first_row[stack]; at; at = run->next_row[at]) {
        const struct row *row = &run->run.subset->rows[at - 1];
        double weight = run->run.subset->weights[at - 1] * run->run.scale;
        frame->self[run->run.side] += weight;
        if (weight != 0)
            VECTOR_PUSH(&walk->rows, (struct flame_row){
                                         walk->flame->diff ? run->run.side : row->thread, weight});
    }
}

static void step_down(struct walk *walk, struct flame_frame *frame, struct cursor cursor) {
    const struct walked_run *run = &walk->runs[cursor.run];
    struct ordered_node node = run->order[cursor.at];
    if (++cursor.level < subset_depth(run->run.subset, node.frame)) {
        step_to(walk, frame, node.frame, cursor);
        return;
    }
    take_rows(walk, frame, run, node.id);
    for (uint32_t at = cursor.at + 1; at < node.end; at = run->order[at].end) {
        struct sums sums = run->sums[run->order[at].id];
        if (sums.width > 0)
            step_to(walk, frame, run->order[at].frame,
                    (struct cursor){cursor.run, at, .sums = sums});
    }
}

static int compare_narrowest_first(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct pending *first = a, *second = b;
    int order = COMPARE(first->frame.width, second->frame.width);
    return order ? order : COMPARE(second->frame.function, first->frame.function);
}

// Puts the children, which start at `first`, in the order of their visits, with their cursors.
static void stack_children(struct walk *walk, size_t first) {
    struct pending *items = walk->pending.items;
    if (walk->pending.len - first > 1)
        sort_items(items + first, walk->pending.len - first, sizeof *items, compare_narrowest_first,
                   NULL);
    VECTOR_RESERVE(&walk->cursors, walk->cursors.len + walk->stepped.len);
    for (size_t i = first; i < walk->pending.len; i++) {
        walk->place_of_function[items[i].frame.function] = (uint32_t)i + 1;
        items[i].first_cursor = walk->cursors.len;
        walk->cursors.len += items[i].cursor_count;
        items[i].cursor_count = 0;
    }
    VECTOR_EACH (cursor, &walk->stepped) {
        struct pending *child = &items[walk->place_of_function[cursor->function] - 1];
        walk->cursors.items[child->first_cursor + child->cursor_count++] = *cursor;
    }
    for (size_t i = first; i < walk->pending.len; i++)
        walk->place_of_function[items[i].frame.function] = 0;
}

// Completes the frame, finds its rows, and makes its children pending.
static void expand(struct walk *walk, struct pending *parent) {
    size_t first_child = walk->pending.len;
    walk->stepped.len = walk->rows.len = 0;
    for (size_t i = 0; i < parent->cursor_count; i++) {
        struct cursor cursor = walk->cursors.items[parent->first_cursor + i];
        if (walk->inverted)
            step_up(walk, &parent->frame, cursor);
        else
            step_down(walk, &parent->frame, cursor);
    }
    if (walk->inverted && parent->frame.depth == 1)
        memcpy(parent->frame.self, parent->frame.total, sizeof parent->frame.self);
    walk->cursors.len = parent->first_cursor;
    stack_children(walk, first_child);
    for (size_t i = first_child; i < walk->pending.len; i++) {
        double width = walk->pending.items[i].frame.width;
        *(width < walk->min_width ? &parent->frame.narrow : &parent->frame.wide) += width;
    }
}

bool flame_walk(const struct flame *flame, bool inverted, struct flame_limits limits,
                flame_visitor *visit, void *context) {
    SCOPED(walk_free)
    struct walk walk = {flame, inverted, .runs = NEW_ARRAY(struct walked_run, flame->runs.len),
                        .place_of_function = NEW_ZEROED(uint32_t, flame->functions.len)};
    struct pending root = {.cursor_count = flame->runs.len};
    for (uint32_t i = 0; i < flame->runs.len; i++) {
        struct flame_run run = flame->runs.items[i];
        walk.runs[i] = prepare_run(run, inverted);
        root.frame.width += run.subset->magnitude * run.scale;
        root.frame.total[run.side] += run.subset->total * run.scale;
        VECTOR_PUSH(&walk.cursors, (struct cursor){.run = i});
    }
    VECTOR_PUSH(&walk.pending, root);

    bool too_deep = false;
    walk.min_width = root.frame.width * limits.min_percent / 100;
    while (walk.pending.len) {
        struct pending next = walk.pending.items[--walk.pending.len];
        if (next.frame.depth && next.frame.width < walk.min_width)
            continue;
        if (limits.max_depth && next.frame.depth > limits.max_depth) {
            too_deep = true;
        } else {
            expand(&walk, &next);
            visit(context, &next.frame, &walk.rows);
        }
    }
    return too_deep;
}
