#include "select/timed_samples.h"

#include "select/time_index.h"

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
    for (;;) {
        if (UNLIKELY(samples->log.offset == samples->skip_at))
            samples->skip_at = time_index_skip(&samples->subset->time, &samples->log);
        const struct time_entry *entry = time_log_next(&samples->log);
        if (!entry)
            return NULL;
        double time = entry->time - parts[entry->source].start;
        if (!range.spelled || !(time > range.to || time + MAX(entry->duration, 0) < range.from))
            return entry;
    }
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

bool timed_samples_next_batch(struct timed_samples *samples) {
    struct timed_piece *batch = samples->batch;
    const struct time_entry *whole = &samples->cut.log.state.entry;
    const uint32_t *numbers = samples->row_numbers;
    size_t read = TIMED_BATCH, kept = 0;
    while (!kept && read == TIMED_BATCH) {
        for (read = 0; read < TIMED_BATCH && cut_samples_next(&samples->cut, &batch[read].sample);
             read++) {
            batch[read].whole_weight = whole->weight;
            batch[read].whole_duration = whole->duration;
            if (numbers)
                cache_prefetch(&numbers[whole->row]);
        }
        for (size_t i = 0; i < read; i++) {
            uint32_t row = batch[i].sample.row, number = numbers ? numbers[row] : row + 1;
            if (!number)
                continue;
            if (kept != i)
                batch[kept] = batch[i];
            batch[kept++].sample.row = number - 1;
            cache_prefetch(&samples->cut.subset->rows[number - 1].thread);
        }
    }
    samples->at = 0;
    samples->len = kept;
    return kept > 0;
}

bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample) {
    if (samples->at == samples->len && !timed_samples_next_batch(samples))
        return false;
    *sample = samples->batch[samples->at++].sample;
    return true;
}

void timed_samples_free(struct timed_samples *samples) {
    memory_free(samples->row_numbers);
}
