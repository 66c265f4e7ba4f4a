#include "analysis/diff/experiment.h"

static void sort_by_row(struct reading_table *table) {
    OWNED size_t *next = NEW_ZEROED(size_t, table->row_count + 1);
    OWNED struct reading *unsorted =
        memory_copy(table->readings.items, table->readings.len * sizeof *unsorted);
    for (size_t at = 0; at < table->readings.len; at++)
        next[unsorted[at].row + 1]++;
    for (size_t row = 0; row < table->row_count; row++)
        next[row + 1] += next[row];
    for (size_t at = 0; at < table->readings.len; at++)
        table->readings.items[next[unsorted[at].row]++] = unsorted[at];
}

void reading_table_finish(struct reading_table *table, size_t row_count) {
    table->row_count = row_count;
    table->first = NEW_ZEROED(size_t, row_count + 1);
    if (!table->readings.len)
        return;
    sort_by_row(table);
    struct reading *readings = table->readings.items;
    size_t kept = 0;
    for (size_t at = 0; at < table->readings.len; at++) {
        struct reading reading = readings[at];
        if (kept && readings[kept - 1].row == reading.row &&
            readings[kept - 1].run == reading.run) {
            measure_add(&readings[kept - 1].measure, reading.measure);
        } else {
            readings[kept++] = reading;
            table->first[reading.row + 1]++;
        }
    }
    table->readings.len = kept;
    for (size_t row = 0; row < row_count; row++)
        table->first[row + 1] += table->first[row];
}

void reading_table_free(struct reading_table *table) {
    vector_free(&table->readings);
    memory_free(table->first);
    *table = (struct reading_table){0};
}

double experiment_scale(const struct experiment *experiment, enum side side) {
    if (!experiment->shares)
        return 1 / (double)experiment->run_counts[side];
    double weight = 0;
    for (size_t run = 0; run < experiment_run_count(experiment); run++)
        weight += experiment_side(experiment, run) == side ? experiment->runs[run].whole.weight : 0;
    return weight > 0 ? 100 / weight : 0;
}
