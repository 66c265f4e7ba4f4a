// What samples are summed by: their thread, stack, tags and CPU state. Memory therefore follows
// distinct stacks, not samples. The sums themselves are in samples.h.
#pragma once

#include "model/stack_tree.h"
#include "model/tags.h"

ID_TYPE(thread_id); // 0 is the one nameless thread of a format that has none

enum cpu_state { CPU_UNKNOWN, CPU_RUNNING, CPU_WAITING };

struct row {
    stack_id stack;
    thread_id thread;
    uint32_t traits; // the tags and the CPU state, in one word because rows are many
};

enum { CPU_STATE_BITS = 2 };
_Static_assert(TAG_SETS_MAX <= UINT32_MAX >> CPU_STATE_BITS, "both fit in a row's traits");

static inline struct row row_make(stack_id stack, thread_id thread, tag_set_id tags,
                                  enum cpu_state state) {
    return (struct row){stack, thread, (uint32_t)tags << CPU_STATE_BITS | (uint32_t)state};
}

static inline tag_set_id row_tags(const struct row *row) {
    return row->traits >> CPU_STATE_BITS;
}

static inline enum cpu_state row_state(const struct row *row) {
    return row->traits & ((1U << CPU_STATE_BITS) - 1);
}

static inline uint64_t row_hash(struct row row) {
    return hash_pair(id_pair(row.traits, row.thread), row.stack);
}

struct row_table {
    VECTOR(struct row) rows; // all different

    // The rest finds rows while they are added. Row numbers here count from 1.
    u32_vector latest_of_stack;
    u32_vector stack_limit_of_thread; // above the stacks of all its rows
    struct hash_index index;          // only of rows that `latest_of_stack` may have lost sight of
    size_t indexed;                   // the rows before this one are all in the index
    thread_id current_thread;
    bool revisiting;    // the current thread had rows before its present run of samples
    bool has_forgotten; // a stack that `latest_of_stack` lacks may have rows all the same
};

size_t row_table_find_or_add(struct row_table *table, struct row row);

// The index of the row, which is added if it is new.
static inline size_t row_table_index(struct row_table *table, struct row row) {
    uint32_t latest =
        row.stack < table->latest_of_stack.len ? table->latest_of_stack.items[row.stack] : 0;
    if (latest && table->rows.items[latest - 1].thread == row.thread &&
        table->rows.items[latest - 1].traits == row.traits)
        return latest - 1;
    return row_table_find_or_add(table, row);
}

// Starts loading the stack's latest row number, and where threads take turns, the index.
static inline void row_table_prefetch(const struct row_table *table, struct row row) {
    if (row.stack < table->latest_of_stack.len)
        cache_prefetch(&table->latest_of_stack.items[row.stack]);
    if (table->revisiting)
        hash_index_prefetch(&table->index, row_hash(row));
}

// Well after that, starts loading the row that row_table_index will most likely give.
static inline void row_table_prefetch_row(const struct row_table *table, stack_id stack) {
    if (stack < table->latest_of_stack.len && table->rows.len)
        cache_prefetch(&table->rows.items[MAX(table->latest_of_stack.items[stack], 1) - 1].thread);
}

// Frees what finds a stack's rows quickly. A thread that has no rows yet does not miss it.
void row_table_forget_stacks(struct row_table *table);
// No rows can be added afterwards.
void row_table_seal(struct row_table *table);
void row_table_free(struct row_table *table);
