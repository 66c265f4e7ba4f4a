#include "engine/page/cells.h"

enum { WORD_BITS = 64, WORDS = sizeof(struct slot_set) / sizeof(uint64_t), LOOK_AHEAD = 16 };

static const double ROUNDING = 1e-12;

static void slot_add(struct slot_set *set, size_t slot) {
    set->words[slot / WORD_BITS] |= (uint64_t)1 << slot % WORD_BITS;
}

// How many of its slots are below this one.
static size_t slot_rank(const struct slot_set *set, size_t slot) {
    size_t rank = 0, word = 0;
    for (; word < slot / WORD_BITS; word++)
        rank += (size_t)__builtin_popcountll(set->words[word]);
    if (slot % WORD_BITS)
        rank += (size_t)__builtin_popcountll(set->words[word] << (WORD_BITS - slot % WORD_BITS));
    return rank;
}

// The weight of a row's samples in one slot. A pair may come more than once.
struct part {
    uint32_t row, slot;
    double weight;
};

typedef VECTOR(struct part) part_list;

// Samples come nearly in order, so the search starts from the last one's slot.
static uint32_t find_slot(const double_vector *edges, double time, uint32_t slot) {
    while (slot > 0 && !(time >= edges->items[slot - 1]))
        slot--;
    while (slot < edges->len && time >= edges->items[slot])
        slot++;
    return slot;
}

static void close_part(part_list *parts, struct part *part) {
    if (part->weight != 0)
        VECTOR_PUSH(parts, *part);
    part->weight = 0;
}

struct open_row {
    struct part part;
    double untimed; // its weight, less that of the samples so far
};

// One pass over the times, in which each row sums its samples for as long as they stay in a slot.
static part_list slice(const struct cell_source *source, const double_vector *edges,
                       struct cell_column *column) {
    part_list parts = {0};
    const double *weights = source->subset->weights;
    OWNED struct open_row *open = NEW_ARRAY(struct open_row, source->subset->row_count);
    for (size_t row = 0; row < source->subset->row_count; row++)
        open[row] = (struct open_row){{.row = source->rows[row]}, weights[row]};
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(source->subset);
    for (uint32_t slot = 0; timed_samples_next_batch(&samples);) {
        for (size_t i = 0; i < samples.len; i++)
            cache_prefetch(&open[samples.batch[i].row]);
        for (size_t i = 0; i < samples.len; i++) {
            const struct time_entry *sample = &samples.batch[i];
            struct part *part = &open[sample->row].part;
            open[sample->row].untimed -= sample->weight;
            double end = sample->time + sample->duration;
            slot = find_slot(edges, sample->time, slot);
            if (slot < edges->len && end > edges->items[slot]) {
                VECTOR_PUSH(&column->long_samples,
                            (struct long_sample){part->row, sample->time, end, sample->weight,
                                                 samples.wholes[i].weight,
                                                 samples.wholes[i].duration});
                continue;
            }
            if (part->slot != slot)
                close_part(&parts, part);
            part->slot = slot;
            part->weight += sample->weight;
        }
    }
    for (size_t row = 0; row < source->subset->row_count; row++) {
        close_part(&parts, &open[row].part);
        if (fabs(open[row].untimed) > ROUNDING * fabs(weights[row]))
            VECTOR_PUSH(&parts, (struct part){source->rows[row], 0, open[row].untimed});
    }
    return parts;
}

struct summing {
    const struct cell_question *question;
    struct cells *cells;
    part_list *parts;   // by column
    size_t *first_cell; // by row
};

static void sum_column(void *context, size_t index, unsigned worker) {
    (void)worker;
    const struct summing *summing = context;
    const struct cell_question *question = summing->question;
    struct cell_column *column = &summing->cells->columns.items[index];
    VECTOR_EACH (source, &question->sources) {
        if (source->column == index && index < question->sliced_columns && question->edges.len &&
            strip_suits(source->subset)) {
            column->is_sliced = true;
            summing->parts[index] = slice(source, &question->edges, column);
            return;
        }
    }
    column->weights = NEW_ZEROED(double, question->row_count);
    VECTOR_EACH (source, &question->sources) {
        for (size_t row = 0; source->column == index && row < source->subset->row_count; row++)
            column->weights[source->rows[row]] += source->subset->weights[row] * source->scale;
    }
}

static const struct part *part_ahead(const part_list *parts, const struct part *part) {
    return &parts->items[MIN((size_t)(part - parts->items) + LOOK_AHEAD, parts->len - 1)];
}

static void lay_out_cells(const struct summing *summing) {
    struct cells *cells = summing->cells;
    cells->slots = NEW_ZEROED(struct slot_set, cells->row_count);
    for (size_t column = 0; column < cells->columns.len; column++) {
        VECTOR_EACH (part, &summing->parts[column]) {
            cache_prefetch(&cells->slots[part_ahead(&summing->parts[column], part)->row]);
            slot_add(&cells->slots[part->row], part->slot);
        }
    }
    for (size_t row = 0; row < cells->row_count; row++) {
        size_t count = slot_rank(&cells->slots[row], (size_t)WORDS * WORD_BITS);
        if (!count)
            slot_add(&cells->slots[row], 0);
        summing->first_cell[row] = cells->count;
        cells->count += MAX(count, 1);
    }
}

static void place_parts(void *context, size_t index, unsigned worker) {
    (void)worker;
    const struct summing *summing = context;
    const struct slot_set *slots = summing->cells->slots;
    struct cell_column *column = &summing->cells->columns.items[index];
    part_list *parts = &summing->parts[index];
    if (!column->is_sliced)
        return;
    column->weights = NEW_ZEROED(double, summing->cells->count);
    VECTOR_EACH (part, parts) {
        uint32_t later = part_ahead(parts, part)->row;
        cache_prefetch(&slots[later]);
        cache_prefetch(&column->weights[summing->first_cell[later]]);
        column
            ->weights[summing->first_cell[part->row] + slot_rank(&slots[part->row], part->slot)] +=
            part->weight;
    }
    vector_free(parts);
}

struct cells cells_compute(const struct cell_question *question) {
    struct cells cells = {.row_count = question->row_count};
    OWNED part_list *parts = NEW_ZEROED(part_list, question->column_count);
    OWNED size_t *first_cell = NEW_ARRAY(size_t, cells.row_count);
    struct summing summing = {question, &cells, parts, first_cell};
    VECTOR_EXTEND(&cells.columns, question->column_count);
    workers_run(question->jobs, question->column_count, sum_column, &summing);
    if (question->edges.len) {
        lay_out_cells(&summing);
        workers_run(question->jobs, question->column_count, place_parts, &summing);
    }
    return cells;
}

void cells_free(struct cells *cells) {
    VECTOR_EACH (column, &cells->columns) {
        memory_free(column->weights);
        vector_free(&column->long_samples);
    }
    vector_free(&cells->columns);
    memory_free(cells->slots);
}
