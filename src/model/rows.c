#include "model/rows.h"

// Returns the number of the indexed row that equals this one. If there is none, `number` is
// indexed for it, unless that is 0.
static uint32_t look_up(struct row_table *table, struct row row, uint32_t number) {
    struct hash_probe probe = hash_index_probe(&table->index, row_hash(row));
    for (uint32_t found; (found = hash_probe_next(&probe));)
        if (memcmp(&table->rows.items[found - 1], &row, sizeof row) == 0)
            return found;
    if (number)
        hash_probe_insert(&probe, number);
    return 0;
}

// Formats that list one thread after another index only the stacks that a thread has in several
// states, and so hardly pay for the index.
static uint32_t find_earlier_row(struct row_table *table, struct row row, uint32_t latest) {
    if (table->revisiting) {
        for (; table->indexed < table->rows.len; table->indexed++)
            look_up(table, table->rows.items[table->indexed], (uint32_t)table->indexed + 1);
    } else if (table->rows.items[latest - 1].thread == row.thread) {
        look_up(table, table->rows.items[latest - 1], latest);
    } else {
        return 0;
    }
    return look_up(table, row, 0);
}

size_t row_table_find_or_add(struct row_table *table, struct row row) {
    enum { GROWTH = 1024 };
    if (row.stack >= table->latest_of_stack.len)
        VECTOR_EXTEND(&table->latest_of_stack, (size_t)row.stack + GROWTH);
    if (row.thread != table->current_thread || !table->rows.len) {
        VECTOR_EXTEND(&table->stack_limit_of_thread, (size_t)row.thread + 1);
        table->current_thread = row.thread;
        table->revisiting = table->stack_limit_of_thread.items[row.thread] > 0;
    }
    uint32_t *latest = &table->latest_of_stack.items[row.stack];
    uint32_t *limit = &table->stack_limit_of_thread.items[row.thread];
    if (row.stack >= *limit) {
        *limit = row.stack + 1;
        *latest = 0;
    } else if (*latest || (table->has_forgotten && table->revisiting)) {
        *latest = find_earlier_row(table, row, *latest);
    }
    if (!*latest) {
        if (UNLIKELY(table->rows.len == UINT32_MAX))
            memory_exhausted();
        VECTOR_PUSH(&table->rows, row);
        *latest = (uint32_t)table->rows.len;
    }
    return *latest - 1;
}

void row_table_forget_stacks(struct row_table *table) {
    vector_free(&table->latest_of_stack);
    table->has_forgotten = table->revisiting = true;
}

void row_table_seal(struct row_table *table) {
    vector_free(&table->latest_of_stack);
    vector_free(&table->stack_limit_of_thread);
    hash_index_free(&table->index);
}

void row_table_free(struct row_table *table) {
    row_table_seal(table);
    vector_free(&table->rows);
}
