#include "engine/page/cells.h"

#include "engine/page/strip.h"

enum { SLOTS = STRIP_EDGES_MAX + 1, WORD_BITS = 64 };

_Static_assert(STRIP_EDGES_MAX <= UINT8_MAX && SLOTS % WORD_BITS == 0, "a slot is a byte");

// Goes through one column's slices, row by row.
struct column_reader {
    const struct slices *slices;
    struct cell_column *column;
    uint8_t *slots; // by the slot of `slices`
    size_t next_part, next_long;
    double sums[SLOTS]; // of the present row
};

struct gathering {
    const double_vector *edges;
    VECTOR(struct column_reader) readers;
    uint64_t held[SLOTS / WORD_BITS]; // a bit for each slot that the present row has
};

static void gathering_free(struct gathering *gathering) {
    VECTOR_EACH (reader, &gathering->readers) {
        memory_free(reader->slots);
    }
    vector_free(&gathering->readers);
}

static void add_reader(struct gathering *gathering, const struct slices *slices,
                       struct cell_column *column) {
    uint8_t *slots = NEW_ZEROED(uint8_t, slices->edges->len + 1);
    for (size_t edge = 0; edge < slices->edges->len; edge++)
        slots[edge + 1] =
            (uint8_t)slot_find(gathering->edges, slices->edges->items[edge], slots[edge]);
    VECTOR_PUSH(&gathering->readers, (struct column_reader){slices, column, .slots = slots});
}

static inline void add_weight(struct gathering *gathering, struct column_reader *reader,
                              uint32_t slot, double weight) {
    gathering->held[slot / WORD_BITS] |= (uint64_t)1 << slot % WORD_BITS;
    reader->sums[slot] += weight;
}

static void read_row(struct gathering *gathering, struct column_reader *reader, size_t row) {
    const struct slices *slices = reader->slices;
    size_t at = reader->next_part;
    for (; at < slices->parts.len && slices->parts.items[at].row == row; at++)
        add_weight(gathering, reader, reader->slots[slices->parts.items[at].slot],
                   slices->parts.items[at].weight);
    reader->next_part = at;
    at = reader->next_long;
    for (; at < slices->long_samples.len && slices->long_samples.items[at].row == row; at++) {
        const struct long_sample *sample = &slices->long_samples.items[at];
        uint32_t slot = slot_find(gathering->edges, sample->from, 0);
        if (slot_is_outlasted(gathering->edges, slot, sample->to))
            VECTOR_PUSH(&reader->column->long_samples, *sample);
        else
            add_weight(gathering, reader, slot, sample->kept);
    }
    reader->next_long = at;
}

static inline void add_cell(struct gathering *gathering, struct cells *cells, size_t slot) {
    VECTOR_PUSH(&cells->list, (struct time_cell){(uint8_t)slot, .has_more = true});
    VECTOR_EACH (reader, &gathering->readers) {
        VECTOR_PUSH(&reader->column->weights, reader->sums[slot]);
        reader->sums[slot] = 0;
    }
}

static void close_row(struct gathering *gathering, struct cells *cells) {
    size_t first = cells->list.len;
    for (size_t word = 0; word < COUNT_OF(gathering->held); word++) {
        for (uint64_t bits = gathering->held[word]; bits; bits &= bits - 1)
            add_cell(gathering, cells, WORD_BITS * word + (size_t)__builtin_ctzll(bits));
        gathering->held[word] = 0;
    }
    if (cells->list.len == first)
        add_cell(gathering, cells, 0);
    VECTOR_LAST(&cells->list).has_more = false;
}

struct cells cells_make(const struct slices *slices, size_t count, size_t row_count,
                        const double_vector *edges) {
    struct cells cells = {0};
    SCOPED(gathering_free) struct gathering gathering = {.edges = edges};
    VECTOR_EXTEND(&cells.columns, count);
    for (size_t column = 0; column < count; column++)
        if (slices[column].edges)
            add_reader(&gathering, &slices[column], &cells.columns.items[column]);
    size_t most = row_count + slices->parts.len; // if the other columns add none
    VECTOR_RESERVE(&cells.list, most);
    VECTOR_EACH (reader, &gathering.readers) {
        VECTOR_RESERVE(&reader->column->weights, most);
    }
    for (size_t row = 0; row < row_count; row++) {
        VECTOR_EACH (reader, &gathering.readers) {
            read_row(&gathering, reader, row);
        }
        close_row(&gathering, &cells);
    }
    return cells;
}

void cells_free(struct cells *cells) {
    VECTOR_EACH (column, &cells->columns) {
        vector_free(&column->weights);
        vector_free(&column->long_samples);
    }
    vector_free(&cells->columns);
    vector_free(&cells->list);
}
