// Turns a stack table, with the frames, functions and strings under it, into the profile's stacks.
#pragma once

#include "read/firefox/document.h"

struct stack_context {
    const char *path;
    struct error *err;
    struct builder *builder;
    const struct firefox_meta *meta;
    const struct firefox_holder *own;    // has the stack table
    const struct firefox_holder *shared; // has whatever that one lacks
};

struct stack_map {
    u32_vector stacks;        // the profile's, for each row of the table
    u32_vector rows_in_order; // of those stacks; may be empty
};

static inline void stack_map_free(struct stack_map *map) {
    vector_free(&map->stacks);
    vector_free(&map->rows_in_order);
}

// Replaces what `map` holds.
bool firefox_convert_stacks(const struct stack_context *context, struct stack_map *map);

// Fails with "TABLE.COLUMN[ROW] is ...". Always returns false.
bool firefox_fail_index(const struct stack_context *context, const struct firefox_table *table,
                        enum table_name name, enum column_name column, size_t row, size_t limit);
