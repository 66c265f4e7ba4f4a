#include "model/samples.h"

void weight_column_reach(struct weight_column *column, size_t row) {
    while (column->weights.len <= row) {
        VECTOR_PUSH(&column->weights, (double)NAN);
        if (column->counts.len)
            VECTOR_PUSH(&column->counts, 0);
    }
    column->weights.items[row] = 0;
    column->held++;
}

void weight_column_part_counts(struct weight_column *column) {
    VECTOR_EXTEND(&column->counts, column->weights.len);
    for (size_t row = 0; row < column->weights.len; row++)
        column->counts.items[row] = weight_column_get(column, row);
}

void weight_column_fill_cpu(struct weight_column *column) {
    VECTOR_EXTEND(&column->cpu, column->weights.len);
}

void weight_column_drop_unthinned(struct weight_column *column) {
    VECTOR_EACH (block, &column->unthinned) {
        memory_free(block->times);
        memory_free(block->weights);
        memory_free(block->rows);
    }
    vector_free(&column->unthinned);
}

void weight_column_free(struct weight_column *column) {
    vector_free(&column->weights);
    vector_free(&column->counts);
    vector_free(&column->squares);
    vector_free(&column->cpu);
    vector_free(&column->log.bytes);
    vector_free(&column->drawn.bytes);
    weight_column_drop_unthinned(column);
}

void sample_table_free(struct sample_table *table) {
    VECTOR_EACH (column, &table->columns) {
        weight_column_free(column);
    }
    vector_free(&table->columns);
    row_table_free(&table->keys);
}
