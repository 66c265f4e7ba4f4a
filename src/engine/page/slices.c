#include "engine/page/slices.h"

#include "select/timed_samples.h"

enum { LOOK_AHEAD = 16, FAR_AHEAD = 32 };
enum { USUAL_PARTS = 4 };

static const double ROUNDING = 1e-12;

// Samples come nearly in order, so rows sum them for as long as they stay in one slot.
struct open_slot {
    uint32_t slot;
    double *sums, *untimed; // by row; the second is its weight, less that of the samples so far
    uint32_t *rows;         // those that have a sum
    size_t len, room;
};

static void open_slot_free(struct open_slot *open) {
    memory_free(open->sums);
    memory_free(open->untimed);
    memory_free(open->rows);
}

static void close_slot(struct slices *slices, struct open_slot *open) {
    for (size_t i = 0; i < open->len; i++) {
        uint32_t row = open->rows[i];
        cache_prefetch(&open->untimed[open->rows[MIN(i + FAR_AHEAD, open->len - 1)]]);
        if (open->sums[row] != 0)
            VECTOR_PUSH(&slices->parts, (struct slice_part){row, open->slot, open->sums[row]});
        open->untimed[row] -= open->sums[row];
        open->sums[row] = 0;
    }
    open->len = 0;
}

static void add_batch(struct slices *slices, struct open_slot *open,
                      const struct timed_samples *samples) {
    for (size_t i = 0; i < samples->len; i++) {
        cache_prefetch(&open->sums[samples->batch[MIN(i + FAR_AHEAD, samples->len - 1)].row]);
        const struct time_entry *sample = &samples->batch[i];
        double end = sample->time + sample->duration;
        uint32_t slot = slot_find(slices->edges, sample->time, open->slot);
        if (UNLIKELY(slot_is_outlasted(slices->edges, slot, end))) {
            open->untimed[sample->row] -= sample->weight;
            VECTOR_PUSH(&slices->long_samples,
                        (struct long_sample){sample->row, sample->time, end, sample->weight,
                                             samples->wholes[i].weight,
                                             samples->wholes[i].duration});
            continue;
        }
        // A row comes twice if its sum has returned to 0.
        if (UNLIKELY(slot != open->slot || open->len == open->room))
            close_slot(slices, open);
        open->slot = slot;
        open->rows[open->len] = sample->row;
        open->len += open->sums[sample->row] == 0;
        open->sums[sample->row] += sample->weight;
    }
}

struct slices slices_make(const struct subset *subset, const double_vector *edges) {
    struct slices slices = {.edges = edges};
    size_t row_count = subset->row_count;
    // A list that grows leaves its earlier copies in the heap.
    VECTOR_RESERVE(&slices.parts,
                   (size_t)fmin(fabs(subset->count), USUAL_PARTS * (double)row_count));
    SCOPED(open_slot_free)
    struct open_slot open = {.sums = NEW_ZEROED(double, row_count),
                             .untimed = memory_copy(subset->weights, row_count * sizeof(double)),
                             .rows = NEW_ARRAY(uint32_t, row_count + 1),
                             .room = row_count + 1};
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin_unthinned(subset);
    while (timed_samples_next_batch(&samples))
        add_batch(&slices, &open, &samples);
    close_slot(&slices, &open);
    for (uint32_t row = 0; row < row_count; row++)
        if (fabs(open.untimed[row]) > ROUNDING * fabs(subset->weights[row]))
            VECTOR_PUSH(&slices.parts, (struct slice_part){row, 0, open.untimed[row]});
    return slices;
}

static int compare_rows(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(((const struct long_sample *)a)->row, ((const struct long_sample *)b)->row);
}

void slices_renumber(struct slices *slices, const uint32_t *rows, size_t row_count) {
    VECTOR_EACH (sample, &slices->long_samples) {
        sample->row = rows[sample->row];
    }
    VECTOR_SORT(&slices->long_samples, compare_rows, NULL);

    OWNED struct slice_part *parts = slices->parts.items;
    OWNED size_t *places = NEW_ZEROED(size_t, row_count + 1); // of each row's next part
    size_t count = slices->parts.len;
    for (size_t i = 0; i < count; i++)
        parts[i].row = rows[parts[i].row];
    for (size_t i = 0; i < count; i++)
        places[parts[i].row + 1]++;
    for (size_t row = 1; row < row_count; row++)
        places[row] += places[row - 1];
    struct slice_part *sorted = slices->parts.items = NEW_ARRAY(struct slice_part, count);
    slices->parts.capacity = count;
    for (size_t i = 0; i < count; i++) {
        cache_prefetch(&places[parts[MIN(i + FAR_AHEAD, count - 1)].row]);
        cache_prefetch(&sorted[places[parts[MIN(i + LOOK_AHEAD, count - 1)].row]]);
        sorted[places[parts[i].row]++] = parts[i];
    }
}

void slices_free(struct slices *slices) {
    vector_free(&slices->parts);
    vector_free(&slices->long_samples);
}
