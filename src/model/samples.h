// Samples reduced to one row per thread and stack, so memory follows distinct stacks.
#pragma once

#include "model/stack_tree.h"

ID_TYPE(thread_id); // 0 is the one nameless thread of a format that has none

struct sample_row {
    stack_id stack; // never the empty stack
    thread_id thread;
    double weight; // in the profile's unit; may be fractional or negative
    double count;  // the samples behind the weight, or calls in evented input
};

struct sample_table {
    VECTOR(struct sample_row) rows;
    double_vector cpu; // nanoseconds, by row; empty unless it was asked for and recorded

    // The rest finds rows while they are added.
    u32_vector latest_of_stack; // a row number counted from 1
    u32_vector rows_of_thread;
    struct hash_index index;
    size_t indexed;
    thread_id current_thread;
    bool revisiting; // the current thread had rows before its present run of samples
};

size_t sample_table_find_or_add(struct sample_table *table, thread_id thread, stack_id stack);

// The index of the row, which starts out at zero.
static inline size_t sample_table_row(struct sample_table *table, thread_id thread,
                                      stack_id stack) {
    uint32_t latest = stack < table->latest_of_stack.len ? table->latest_of_stack.items[stack] : 0;
    if (latest && table->rows.items[latest - 1].thread == thread)
        return latest - 1;
    return sample_table_find_or_add(table, thread, stack);
}

// Two steps that hide the memory delays of a sample_table_row that is soon to come.
static inline void sample_table_prefetch_number(const struct sample_table *table, stack_id stack) {
    if (stack < table->latest_of_stack.len)
        cache_prefetch(&table->latest_of_stack.items[stack]);
}

static inline void sample_table_prefetch_row(const struct sample_table *table, stack_id stack) {
    if (stack >= table->latest_of_stack.len)
        return;
    const struct sample_row *row =
        &table->rows.items[MAX(table->latest_of_stack.items[stack], 1) - 1];
    cache_prefetch(&row->stack);
    cache_prefetch(&row->count); // a row may lie across two cache lines
}

// No rows can be added afterwards.
void sample_table_seal(struct sample_table *table);
void sample_table_free(struct sample_table *table);
