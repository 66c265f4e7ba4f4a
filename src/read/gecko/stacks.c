#include "read/gecko/stacks.h"

#include <math.h>

static bool refuse_cell(const struct gecko_stacks *stacks, const struct gecko_table *table,
                        size_t row, const char *what, double cell) {
    if (!isfinite(cell))
        return input_fail_at(stacks->in, table->offset,
                             "row %zu of this table has no number for its %s", row, what);
    return input_fail_at(stacks->in, table->offset,
                         "row %zu of this table has the %s %.17g, which is out of range", row, what,
                         cell);
}

// Before version 11 there was no list of categories, and each was a bit.
static const char *category_of_bit(double cell) {
    static const char *const names[] = {"Other",   "Layout",   "JavaScript", "GC / CC", "GC / CC",
                                        "Network", "Graphics", "Other",      "Other"};
    enum { FIRST_BIT = 16 };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (cell == FIRST_BIT << i)
            return names[i];
    return "";
}

static string_id category_of(const struct gecko_stacks *stacks, double cell) {
    const u32_vector *categories = &stacks->meta->categories;
    if (!categories->len)
        return builder_string(stacks->locator->builder, text_of(category_of_bit(cell)));
    return is_index(cell, categories->len) ? categories->items[(size_t)cell] : 0;
}

static bool read_frames(struct gecko_stacks *stacks) {
    const struct gecko_thread *thread = stacks->thread;
    const struct gecko_table *table = &thread->frames;
    OWNED size_t *first_use = NEW_ZEROED(size_t, thread->strings.len); // a place in `located` + 1
    SCOPED(vector_free) VECTOR(struct frame) located = {0};
    for (size_t row = 0; row < table->row_ends.len; row++) {
        double location = gecko_cell(table, row, COLUMN_LOCATION);
        if (!is_index(location, thread->strings.len))
            return refuse_cell(stacks, table, row, "location", location);
        size_t string = (size_t)location;
        if (!first_use[string]) {
            VECTOR_PUSH(&located, gecko_locate(stacks->locator, thread->strings.items[string]));
            first_use[string] = located.len;
        }
        struct frame frame = located.items[first_use[string] - 1];
        double line = gecko_cell(table, row, COLUMN_LINE);
        if (frame.site.file && line > 0 && is_index(line, UINT32_MAX))
            frame.site.line = (uint32_t)line;
        frame.category = category_of(stacks, gecko_cell(table, row, COLUMN_CATEGORY));
        VECTOR_PUSH(&stacks->frames, frame);
    }
    return true;
}

static stack_id make_stack(struct gecko_stacks *stacks, const struct gecko_stack_row *row,
                           bool as_caller) {
    struct builder *builder = stacks->locator->builder;
    struct frame frame = stacks->frames.items[row->frame_row];
    frame.category = row->category;
    if (builder->profile->libraries.items[frame.library].kind == LIBRARY_KERNEL)
        frame.flags |= FRAME_KERNEL;
    frame.address -= as_caller && frame.address;
    return builder_stack(builder, row->parent, builder_frame(builder, frame));
}

static bool read_stack_row(struct gecko_stacks *stacks, size_t index) {
    const struct gecko_table *table = &stacks->thread->stacks;
    double prefix = gecko_cell(table, index, COLUMN_PREFIX);
    double frame = gecko_cell(table, index, COLUMN_FRAME);
    if (!is_index(frame, MIN(stacks->frames.len, UINT32_MAX)))
        return refuse_cell(stacks, table, index, "frame", frame);
    if (!isnan(prefix) && !is_index(prefix, index))
        return input_fail_at(stacks->in, table->offset,
                             "stack %zu has the prefix %.17g, which is not an earlier stack: it "
                             "is out of range or makes a cycle",
                             index, prefix);
    struct gecko_stack_row row = {.frame_row = (uint32_t)frame,
                                  .category = stacks->meta->default_category};
    if (!isnan(prefix)) {
        struct gecko_stack_row *caller = &stacks->rows.items[(size_t)prefix];
        if (!caller->as_caller)
            caller->as_caller = make_stack(stacks, caller, true);
        row.parent = caller->as_caller;
        row.category = caller->category;
    }
    string_id own_category = stacks->frames.items[row.frame_row].category;
    row.category = own_category ? own_category : row.category;
    VECTOR_PUSH(&stacks->rows, row);
    return true;
}

bool gecko_stacks_begin(struct gecko_stacks *stacks) {
    if (!read_frames(stacks))
        return false;
    for (size_t index = 0; index < stacks->thread->stacks.row_ends.len; index++)
        if (!read_stack_row(stacks, index))
            return false;
    return true;
}

bool gecko_stacks_of_sample(struct gecko_stacks *stacks, size_t sample, stack_id *stack) {
    const struct gecko_table *table = &stacks->thread->samples;
    double cell = gecko_cell(table, sample, COLUMN_STACK);
    *stack = 0;
    if (isnan(cell) && table->positions[COLUMN_STACK])
        return true;
    if (!is_index(cell, stacks->rows.len))
        return refuse_cell(stacks, table, sample, "stack", cell);
    struct gecko_stack_row *row = &stacks->rows.items[(size_t)cell];
    if (!row->as_leaf)
        row->as_leaf = make_stack(stacks, row, false);
    *stack = row->as_leaf;
    return true;
}

void gecko_stacks_free(struct gecko_stacks *stacks) {
    vector_free(&stacks->frames);
    vector_free(&stacks->rows);
}
