#include "select/timed_samples.h"

// False if the window, which does not start before the piece, leaves nothing of it.
static bool cut_to_window(struct time_entry *piece, struct window window) {
    bool starts_within = window.from == piece->time;
    double end = piece->time + piece->duration;
    if (!(piece->duration > 0) || (starts_within && end <= window.to))
        return starts_within;
    double share = (fmin(end, window.to) - window.from) / piece->duration;
    piece->weight = round(piece->weight * share);
    piece->cpu *= share;
    piece->count *= starts_within;
    piece->duration *= share;
    piece->time = window.from;
    return share > 0;
}

// A quick way past the samples that lie wholly outside --time.
static const struct time_entry *next_near_range(struct cut_samples *samples) {
    const struct time_range range = samples->subset->time;
    const struct weight_part *parts = samples->subset->weight->parts.items;
    for (const struct time_entry *entry; (entry = time_log_next(&samples->log));) {
        double time = entry->time - parts[entry->source].start;
        if (!range.spelled || !(time > range.to || time + MAX(entry->duration, 0) < range.from))
            return entry;
    }
    return NULL;
}

bool cut_samples_next(struct cut_samples *samples, struct time_entry *piece) {
    const struct subset *subset = samples->subset;
    for (;;) {
        bool resumes = samples->entry != NULL;
        const struct time_entry *entry = resumes ? samples->entry : next_near_range(samples);
        if (!entry)
            return false;
        samples->entry = NULL;
        *piece = *entry;
        piece->time -= subset->weight->parts.items[entry->source].start;
        if (!subset->time.spelled && !subset->during.profile)
            return true;
        struct window window;
        if (!windows_next(&subset->during, &subset->time, entry->source,
                          samples->rows[entry->row].thread, resumes ? samples->resume : piece->time,
                          &window))
            continue;
        samples->entry = window.to < piece->time + piece->duration ? entry : NULL;
        samples->resume = window.to;
        if (!cut_to_window(piece, window))
            continue;
        if (subset->time.scale != 0) {
            piece->weight *= subset->time.scale;
            piece->cpu *= subset->time.scale;
        }
        return true;
    }
}

struct timed_samples timed_samples_begin(const struct subset *subset) {
    const struct sample_table *table = &subset->profile->samples;
    const struct time_log *log = &table->columns.items[subset->weight_id].log;
    struct timed_samples samples = {
        .cut = {.subset = subset, .rows = table->keys.rows.items, .log = {.log = log}},
    };
    if (!subset->origins) // the subset has every row that the log can give
        return samples;
    samples.row_numbers = NEW_ZEROED(uint32_t, table->keys.rows.len);
    for (uint32_t row = 0; log->bytes.len && row < subset->row_count; row++)
        samples.row_numbers[subset_origin(subset, row)] = row + 1;
    return samples;
}

bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample) {
    while (cut_samples_next(&samples->cut, sample)) {
        if (!samples->row_numbers)
            return true;
        uint32_t number = samples->row_numbers[sample->row];
        sample->row = number - 1;
        if (number)
            return true;
    }
    return false;
}

void timed_samples_free(struct timed_samples *samples) {
    memory_free(samples->row_numbers);
}
