// The sums of samples: a table of rows, with a column for each weight.
#pragma once

#include "model/rows.h"
#include "model/time_log.h"

#include <math.h>

// Single samples of one file, in a form that is fast to fill. None has a duration.
struct sample_block {
    double *times;
    double *weights; // NULL if each is 1
    uint32_t *rows;
    size_t len;
    uint32_t source;
};

// One weight's sums, by row. A zeroed column holds no row.
struct weight_column {
    // In the weight's unit; may be fractional or negative. NAN, or missing at the end, for a row
    // that only the samples of other weights have.
    double_vector weights;
    // The samples behind each weight, or calls in evented input. Empty while all equal the weights.
    double_vector counts;
    double_vector squares; // of each sample's weight, summed; empty unless they are kept
    double_vector cpu;     // nanoseconds; empty unless it is kept and some sample has any
    size_t held;           // how many rows are not NAN
    struct time_log log;   // empty unless times are kept
    // Where the weight's times are thinned, these stand for the samples that `log` lacks.
    struct time_log drawn;
    VECTOR(struct sample_block) unthinned; // see KEEP_UNTHINNED
};

struct sample_table {
    struct row_table keys;
    VECTOR(struct weight_column) columns; // by weight id
};

// Only for weight_column_add.
void weight_column_reach(struct weight_column *column, size_t row);
void weight_column_part_counts(struct weight_column *column);

static inline void weight_column_add(struct weight_column *column, size_t row, double weight,
                                     double count, double cpu) {
    if (row >= column->weights.len || UNLIKELY(isnan(column->weights.items[row])))
        weight_column_reach(column, row);
    if (UNLIKELY(weight != count && !column->counts.len))
        weight_column_part_counts(column);
    column->weights.items[row] += weight;
    if (column->counts.len)
        column->counts.items[row] += count;
    if (cpu != 0) {
        VECTOR_EXTEND(&column->cpu, row + 1);
        column->cpu.items[row] += cpu;
    }
}

// After weight_column_add, for every sample of the column or for none. Samples that come added up
// are taken to weigh the same.
static inline void weight_column_add_square(struct weight_column *column, size_t row, double weight,
                                            double count) {
    VECTOR_EXTEND(&column->squares, row + 1);
    column->squares.items[row] += weight * weight / (count != 0 ? fabs(count) : 1);
}

static inline bool weight_column_holds(const struct weight_column *column, size_t row) {
    return row < column->weights.len && !isnan(column->weights.items[row]);
}

// 0 for a row that the column does not hold.
static inline double weight_column_get(const struct weight_column *column, size_t row) {
    return weight_column_holds(column, row) ? column->weights.items[row] : 0;
}

// As long as `weights`.
static inline const double *weight_column_counts(const struct weight_column *column) {
    return column->counts.len ? column->counts.items : column->weights.items;
}

// Makes `cpu` as long as `weights`.
void weight_column_fill_cpu(struct weight_column *column);
void weight_column_drop_unthinned(struct weight_column *column);
void weight_column_free(struct weight_column *column);

static inline void weight_column_prefetch(const struct weight_column *column, size_t row) {
    if (row >= column->weights.len)
        return;
    cache_prefetch(&column->weights.items[row]);
    if (column->counts.len)
        cache_prefetch(&column->counts.items[row]);
    if (row < column->cpu.len)
        cache_prefetch(&column->cpu.items[row]);
}

void sample_table_free(struct sample_table *table);
