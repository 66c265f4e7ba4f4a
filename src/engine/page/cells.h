// Weights by row and by slice of time, from which the figures of any range of whole slices follow
// exactly as --time gives them. Several weights share one layout.
#pragma once

#include "engine/page/slices.h"

// The cells of a row are consecutive, in the order of their slots. Each row has at least one.
struct time_cell {
    uint8_t slot;
    bool has_more; // the row has another
};

struct cell_column {
    double_vector weights; // by cell
    long_samples long_samples;
};

struct cells {
    VECTOR(struct time_cell) list;
    VECTOR(struct cell_column) columns;
};

// A column for each of the renumbered `slices`, which is empty for zeroed ones. They may have been
// cut at more than these `edges`, of which there are at most STRIP_EDGES_MAX.
struct cells cells_make(const struct slices *slices, size_t count, size_t row_count,
                        const double_vector *edges);
void cells_free(struct cells *cells);
