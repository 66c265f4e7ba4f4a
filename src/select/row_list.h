// Rows with the sums of one weight, as a subset holds them.
#pragma once

#include "model/rows.h"

// Borrowed columns of one length.
struct row_list {
    const struct row *rows;
    const double *weights;
    const double *counts;    // may be `weights` itself
    const double *cpu;       // or NULL
    const uint32_t *origins; // each row's index in the profile; NULL if no row has moved
    size_t len;
    const double *squares; // NULL without KEEP_SQUARES
};

// The columns of a list that can be changed. A zeroed store is empty.
struct row_store {
    struct row *rows;
    double *weights, *counts, *cpu, *squares;
    uint32_t *origins;
};

// Copies the rows for which `keep` is true, or all if it is NULL, and returns them as a list.
// `from` may be a list of this store; otherwise the store must be empty.
struct row_list row_store_take(struct row_store *store, struct row_list from, const bool *keep);
void row_store_free(struct row_store *store);
