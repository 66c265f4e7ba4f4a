// Sums of a thread's ordinary samples by the file's own stack rows. Adding each sum to the profile
// once, in the order of the stacks, is several times faster than adding each sample.
#pragma once

#include "read/firefox/stacks.h"

struct stack_sums {
    struct stack_sum {
        uint32_t samples, cpu; // in the file's unit
    } * entries;
    size_t stack_count;
    bool has_cpu;
    int32_t cpu_max; // of one sample
};

// The rows of a span that were summed, and the places in it of those that were not.
struct summed_span {
    size_t taken, left;
    int32_t stacks[COLUMN_SPAN], cpus[COLUMN_SPAN]; // of the rows taken
    uint16_t taken_places[COLUMN_SPAN], left_places[COLUMN_SPAN];
};

// Takes the samples of weight 1 that have a stack and were running, or may have been. Takes none
// without `entries`, nor a table's first, whose CPU time may need mending.
void stack_sums_add(struct stack_sums *sums, const struct firefox_table *table, size_t first,
                    size_t len, struct summed_span *span);

static inline void stack_sums_free(struct stack_sums *sums) {
    memory_free(sums->entries);
}
