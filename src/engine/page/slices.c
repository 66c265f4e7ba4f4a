#include "engine/page/slices.h"

#include "select/timed_samples.h"

enum { LOOK_AHEAD = 16, FAR_AHEAD = 32 };
enum { USUAL_PARTS = 4 };

static const double ROUNDING = 1e-12;

// A row sums its samples for as long as they stay in a slot.
struct open_row {
    struct slice_part part;
    double untimed; // its weight, less that of the samples so far
};

static void close_part(struct slices *slices, struct slice_part *part) {
    if (part->weight != 0)
        VECTOR_PUSH(&slices->parts, *part);
    part->weight = 0;
}

struct slices slices_make(const struct subset *subset, const double_vector *edges) {
    struct slices slices = {.edges = edges};
    // A list that grows leaves its earlier copies in the heap.
    VECTOR_RESERVE(&slices.parts,
                   (size_t)fmin(fabs(subset->count), USUAL_PARTS * (double)subset->row_count));
    OWNED struct open_row *open = NEW_ARRAY(struct open_row, subset->row_count);
    for (uint32_t row = 0; row < subset->row_count; row++)
        open[row] = (struct open_row){{.row = row}, subset->weights[row]};
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(subset);
    for (uint32_t slot = 0; timed_samples_next_batch(&samples);) {
        for (size_t i = 0; i < samples.len; i++) {
            cache_prefetch(&open[samples.batch[MIN(i + FAR_AHEAD, samples.len - 1)].row]);
            const struct time_entry *sample = &samples.batch[i];
            struct slice_part *part = &open[sample->row].part;
            open[sample->row].untimed -= sample->weight;
            double end = sample->time + sample->duration;
            slot = slot_find(edges, sample->time, slot);
            if (slot_is_outlasted(edges, slot, end)) {
                VECTOR_PUSH(&slices.long_samples,
                            (struct long_sample){part->row, sample->time, end, sample->weight,
                                                 samples.wholes[i].weight,
                                                 samples.wholes[i].duration});
                continue;
            }
            if (part->slot != slot)
                close_part(&slices, part);
            part->slot = slot;
            part->weight += sample->weight;
        }
    }
    for (uint32_t row = 0; row < subset->row_count; row++) {
        close_part(&slices, &open[row].part);
        if (fabs(open[row].untimed) > ROUNDING * fabs(subset->weights[row]))
            VECTOR_PUSH(&slices.parts, (struct slice_part){row, 0, open[row].untimed});
    }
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
