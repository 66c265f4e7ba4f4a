#include "engine/page/cells.h"

enum { WORD_BITS = 64, WORDS = sizeof(struct slot_set) / sizeof(uint64_t) };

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

// Goes through the samples of a source, with the slot that each starts in.
struct slotted_samples {
    struct timed_samples timed;
    const double_vector *edges;
    struct time_entry sample;
    size_t slot;
    bool is_long;
};

static void slotted_samples_free(struct slotted_samples *samples) {
    timed_samples_free(&samples->timed);
}

// Samples come nearly in order, so the search starts from the last slot.
static bool slotted_samples_next(struct slotted_samples *samples) {
    const double *edges = samples->edges->items;
    const struct time_entry *sample = &samples->sample;
    if (!timed_samples_next(&samples->timed, &samples->sample))
        return false;
    while (samples->slot > 0 && !(sample->time >= edges[samples->slot - 1]))
        samples->slot--;
    while (samples->slot < samples->edges->len && sample->time >= edges[samples->slot])
        samples->slot++;
    samples->is_long = samples->slot < samples->edges->len &&
                       sample->time + sample->duration > edges[samples->slot];
    return true;
}

struct summing {
    const struct cell_question *question;
    struct cells *cells;
    size_t *first_cell; // by row
};

static bool is_sliced(const struct cell_question *question, const struct cell_source *source) {
    return question->edges.len && source->column < question->sliced_columns &&
           strip_suits(source->subset);
}

static void mark_slots(const struct summing *summing, const struct cell_source *source) {
    struct slot_set *slots = summing->cells->slots;
    if (!is_sliced(summing->question, source))
        return;
    SCOPED(slotted_samples_free)
    struct slotted_samples samples = {timed_samples_begin(source->subset),
                                      .edges = &summing->question->edges};
    while (slotted_samples_next(&samples))
        if (!samples.is_long && samples.sample.weight != 0)
            slot_add(&slots[source->rows[samples.sample.row]], samples.slot);
}

static void add_samples(const struct summing *summing, const struct cell_source *source,
                        struct cell_column *column) {
    SCOPED(slotted_samples_free)
    struct slotted_samples samples = {timed_samples_begin(source->subset),
                                      .edges = &summing->question->edges};
    while (slotted_samples_next(&samples)) {
        const struct time_entry *sample = &samples.sample;
        const struct time_entry *whole = &samples.timed.cut.log.state.entry;
        uint32_t row = source->rows[sample->row];
        if (samples.is_long)
            VECTOR_PUSH(&column->long_samples,
                        (struct long_sample){row, sample->time, sample->time + sample->duration,
                                             sample->weight, whole->weight, whole->duration});
        else if (sample->weight != 0)
            column->weights[summing->first_cell[row] +
                            slot_rank(&summing->cells->slots[row], samples.slot)] += sample->weight;
    }
}

static void fill_column(void *context, size_t index, unsigned worker) {
    (void)worker;
    const struct summing *summing = context;
    struct cell_column *column = &summing->cells->columns.items[index];
    VECTOR_EACH (source, &summing->question->sources) {
        column->is_sliced |= source->column == index && is_sliced(summing->question, source);
    }
    column->weights =
        NEW_ZEROED(double, column->is_sliced ? summing->cells->count : summing->cells->row_count);
    VECTOR_EACH (source, &summing->question->sources) {
        if (source->column == index && column->is_sliced)
            add_samples(summing, source, column);
        else if (source->column == index)
            for (size_t row = 0; row < source->subset->row_count; row++)
                column->weights[source->rows[row]] += source->subset->weights[row] * source->scale;
    }
}

static void lay_out_cells(const struct summing *summing) {
    struct cells *cells = summing->cells;
    cells->slots = NEW_ZEROED(struct slot_set, cells->row_count);
    VECTOR_EACH (source, &summing->question->sources) {
        mark_slots(summing, source);
    }
    for (size_t row = 0; row < cells->row_count; row++) {
        size_t count = slot_rank(&cells->slots[row], (size_t)WORDS * WORD_BITS);
        if (!count)
            slot_add(&cells->slots[row], 0);
        summing->first_cell[row] = cells->count;
        cells->count += MAX(count, 1);
    }
}

struct cells cells_compute(const struct cell_question *question) {
    struct cells cells = {.row_count = question->row_count};
    OWNED size_t *first_cell = NEW_ARRAY(size_t, cells.row_count);
    struct summing summing = {question, &cells, first_cell};
    if (question->edges.len)
        lay_out_cells(&summing);
    VECTOR_EXTEND(&cells.columns, question->column_count);
    workers_run(question->jobs, question->column_count, fill_column, &summing);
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
