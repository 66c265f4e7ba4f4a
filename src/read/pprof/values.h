// What the values of a pprof sample mean: its weight, its count and its CPU time.
#pragma once

#include "read/pprof/tables.h"

struct pprof_column {
    bool present;
    size_t index; // among a sample's values
    double scale; // to profq's unit
};

struct pprof_weight {
    weight_id column;
    struct pprof_column value;
    bool all_running;
};

struct pprof_values {
    VECTOR(struct pprof_weight) kept;
    struct pprof_column samples, count, cpu;
};

// Offers the weights, and tells the builder what kind of profile this is.
bool pprof_values_offer(struct pprof_values *values, const struct pprof_file *file,
                        struct builder *builder);

// `numbers` has one for each sample type.
struct sample pprof_values_weigh(const struct pprof_values *values,
                                 const struct pprof_weight *weight, const uint64_t *numbers);

// Tells the builder which weights a sample has, kept or not.
void pprof_values_note_data(const struct pprof_values *values, const u64_vector *numbers,
                            struct builder *builder);
