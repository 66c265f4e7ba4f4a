// A column of numbers, held until the other columns of its table have arrived. Each block is
// stored as narrowly as its values allow: a column of ones takes no room, and most take a byte or
// two a row. A zeroed column is absent.
#pragma once

#include "base/vector.h"
#include "io/json.h"
#include "io/plain_runs.h"
#include "io/spill.h"

#include <math.h>

enum { COLUMN_BLOCK = 2048 };

struct column_block {
    uint8_t width; // bytes a value: 0 if all are `constant`, 1, 2 or 4 for integers, 8 for doubles
    bool spilled;
    double constant; // integers are stored as their distance above this, plus 1; 0 is null
    union {
        void *values;
        uint64_t place; // in the spill
    };
};

struct number_column {
    VECTOR(struct column_block) blocks;
    size_t len;
    uint64_t offset; // in the file, for errors
    bool present;
    bool is_head; // it holds only the first of the file's rows
    // Set for a column that grows with the samples and is read in order: if it gets huge, it
    // waits on disk, so that memory follows distinct stacks.
    bool may_spill;
    size_t bytes;
    struct spill *spill;
};

// Gathers one block at a time. It is large, so begin it instead of zeroing it.
struct column_writer {
    struct number_column *column;
    size_t len;
    size_t widened; // this many are in `doubles`, and the rest in `integers`
    int32_t integers[COLUMN_BLOCK];
    double doubles[COLUMN_BLOCK];
};

void column_writer_begin(struct column_writer *writer, struct number_column *column);
void column_writer_add(struct column_writer *writer, double value); // NAN is null
void column_writer_flush(struct column_writer *writer);

void column_read_json(struct number_column *column, struct json *json);
// Keeps the first COLUMN_SPAN rows, and is as fast as skipping.
void column_read_json_head(struct number_column *column, struct json *json);
void column_free(struct number_column *column);

// Rows are read in spans that start at a multiple of this, and so lie within one block.
enum { COLUMN_SPAN = 256 };

static inline double or_else(double cell, double fallback) {
    return isnan(cell) ? fallback : cell;
}

// All NAN if the column is empty; otherwise it must have these rows.
void column_get_span(const struct number_column *column, size_t first, size_t count,
                     double *restrict out);

// The same, with `for_null` in place of NAN. False unless all of their block are whole and small.
bool column_get_integers(const struct number_column *column, size_t first, size_t count,
                         int32_t for_null, int32_t *restrict out);

static inline double column_block_get(const struct column_block *block, size_t at) {
    uint32_t stored;
    switch (block->width) {
    case 0:
        return block->constant;
    case 1:
        stored = ((const uint8_t *)block->values)[at];
        break;
    case 2:
        stored = ((const uint16_t *)block->values)[at];
        break;
    case 4:
        stored = ((const uint32_t *)block->values)[at];
        break;
    default:
        return ((const double *)block->values)[at];
    }
    return stored ? block->constant + (stored - 1) : (double)NAN;
}

double column_get_spilled(const struct number_column *column, size_t row);

// NAN for null, and past the end.
static inline double column_get(const struct number_column *column, size_t row) {
    if (UNLIKELY(column->spill))
        return column_get_spilled(column, row);
    return row < column->len
               ? column_block_get(&column->blocks.items[row / COLUMN_BLOCK], row % COLUMN_BLOCK)
               : (double)NAN;
}
