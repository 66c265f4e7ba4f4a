// Sums of a thread's ordinary samples by the file's own stack rows. Adding each sum to the profile
// once, in the order of the stacks, is several times faster than adding each sample.
#pragma once

#include "read/firefox/stacks.h"
#include "read/firefox/weights.h"

// The thread whose samples are summed.
struct summed_thread {
    const struct stack_context *context; // its `own` is the thread
    const struct stack_map *stacks;
    struct sample common; // the thread, and the state of an ordinary sample
    uint32_t *rows;       // NULL, or by the file's stack: the row of its ordinary samples, from 1
};

struct stack_sums {
    struct stack_sum {
        uint32_t samples, cpu; // in the file's unit
    } * entries;
    double *walls; // nanoseconds, beside the entries; the caller's to make and fill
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

// There is an entry for each stack, which pays only if there are about as many samples. Else there
// are none.
struct stack_sums stack_sums_begin(const struct summed_thread *thread);

// Takes the samples of weight 1 that have a stack and were running, or may have been. Takes none
// without `entries`, nor a table's first, whose CPU time may need mending.
void stack_sums_add(struct stack_sums *sums, const struct firefox_table *table, size_t first,
                    size_t len, struct summed_span *span);

// Adds the sums to the profile. The weights are among samples, cpu and wall.
void stack_sums_finish(const struct stack_sums *sums, const struct summed_thread *thread,
                       const struct firefox_weights *weights);

// Sets the thread's `rows`, which the caller frees, before any sample is added. Rows then come in
// the order of their stacks, which speeds every later pass. The thread must be one that gets
// entries.
void summed_thread_make_rows(struct summed_thread *thread);

static inline void stack_sums_free(struct stack_sums *sums) {
    memory_free(sums->entries);
    memory_free(sums->walls);
}
