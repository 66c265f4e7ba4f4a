// Tells idling from waiting that holds work up. A thread idles while it has nothing to do: it joins
// other threads, is parked in a pool or an event loop outside the program's own code, or is the
// kernel's idle task or V8's "(idle)". So does one that waits in one place throughout while others
// work. A wait for a lock is never idling.
#pragma once

#include "select/subset.h"

struct idle {
    bool *rows; // by the subset's row; NULL if none idles
    double weight;
    double joining; // of that, in waits for the end of a thread or process
    size_t threads; // that have an idle row
};

// Goes by the stacks as they were recorded, whatever --mine or --hide made of them.
// It costs at most one look at each row if no thread waits.
struct idle idle_find(const struct subset *subset);
void idle_free(struct idle *idle);

static inline bool idle_has_row(const struct idle *idle, size_t row) {
    return idle->rows && idle->rows[row];
}

// Whether it is the task that Linux runs on a CPU that has nothing to do.
bool idle_is_swapper(const struct profile *profile, thread_id id);
