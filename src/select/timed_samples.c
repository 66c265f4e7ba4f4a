#include "select/timed_samples.h"

bool time_range_cut(const struct time_range *range, const struct weight *weight,
                    struct time_entry *entry) {
    entry->time -= weight->parts.items[entry->source].start;
    if (!range->spelled)
        return true;
    bool starts_within = entry->time >= range->from && entry->time < range->to;
    if (!(entry->duration > 0))
        return starts_within;
    double start = fmax(entry->time, range->from);
    double share = (fmin(entry->time + entry->duration, range->to) - start) / entry->duration;
    if (share < 1) {
        entry->weight = round(entry->weight * share);
        entry->cpu *= share;
        entry->count *= starts_within;
        entry->duration *= share;
        entry->time = start;
    }
    return share > 0;
}

struct timed_samples timed_samples_begin(const struct subset *subset) {
    const struct sample_table *table = &subset->profile->samples;
    struct timed_samples samples = {.subset = subset,
                                    .log = {.log = &table->columns.items[subset->weight_id].log},
                                    .row_numbers = NEW_ZEROED(uint32_t, table->keys.rows.len)};
    for (uint32_t row = 0; samples.log.log->bytes.len && row < subset->row_count; row++)
        samples.row_numbers[subset->origins ? subset->origins[row] : row] = row + 1;
    return samples;
}

bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample) {
    const struct subset *subset = samples->subset;
    for (const struct time_entry *entry; (entry = time_log_next(&samples->log));) {
        *sample = *entry;
        sample->row = samples->row_numbers[entry->row] - 1;
        if (samples->row_numbers[entry->row] &&
            time_range_cut(&subset->time, subset->weight, sample))
            return true;
    }
    return false;
}

void timed_samples_free(struct timed_samples *samples) {
    memory_free(samples->row_numbers);
}
