// Weights by row and by slice of time, from which the figures of any range of whole slices follow
// exactly as --time gives them.
#pragma once

#include "engine/page/strip.h"

// A subset to add up. Its rows may be merged.
struct cell_source {
    const struct subset *subset;
    const uint32_t *rows; // by the subset's row
    size_t column;
    double scale;
};

// A sample that lasts across an edge. --time rounds the part that it keeps, so parts do not add up.
struct long_sample {
    uint32_t row;
    double from, to, kept;   // what the subset has of it, and the weight of that
    double weight, duration; // of the whole sample
};

struct cell_column {
    bool is_sliced;
    double *weights; // by cell if it is sliced, else by row
    VECTOR(struct long_sample) long_samples;
};

// Slot 0 holds what is in no range of time, and slot N + 1 the slice that starts at edge N.
struct slot_set {
    uint64_t words[(STRIP_EDGES_MAX + 1) / 64];
};

// The cells of a row are consecutive, in the order of their slots. Each row has at least one.
struct cells {
    size_t row_count, count;
    struct slot_set *slots; // by row; NULL without edges, when there are no cells
    VECTOR(struct cell_column) columns;
};

struct cell_question {
    VECTOR(struct cell_source) sources;
    size_t row_count, column_count;
    double_vector edges;   // may be empty; if not, each column has one source
    size_t sliced_columns; // only so many of the first are sliced, if they have times
    unsigned jobs;
};

struct cells cells_compute(const struct cell_question *question);
void cells_free(struct cells *cells);
