// The weight of each thread, before threads and stacks were filtered.
#pragma once

#include "select/subset.h"

struct thread_total {
    thread_id id;
    const char *label;
    double weight;
};

struct thread_totals {
    VECTOR(struct thread_total) threads; // those that have weight: heaviest first, then by label
    double total, magnitude;
    size_t sampled, selected; // how many threads have samples, and how many of those are selected
    struct arena labels;
};

struct thread_totals thread_totals_compute(const struct subset *subset);
void thread_totals_free(struct thread_totals *totals);
