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

// With the profile's rows. Returns how many.
static size_t read_batch(struct timed_samples *samples) {
    const struct subset *subset = samples->cut.subset;
    struct time_entry *batch = samples->batch;
    size_t count = 0;
    if (subset->time.spelled || subset->during.profile) {
        const struct time_entry *whole = &samples->cut.log.state.entry;
        while (count < TIMED_BATCH && cut_samples_next(&samples->cut, &batch[count]))
            samples->wholes[count++] = (struct uncut_sample){whole->weight, whole->duration};
        return count;
    }
    count = time_log_read(&samples->cut.log, batch, TIMED_BATCH);
    for (size_t i = 0; i < count; i++) {
        batch[i].time -= subset->weight->parts.items[batch[i].source].start;
        samples->wholes[i] = (struct uncut_sample){batch[i].weight, batch[i].duration};
    }
    return count;
}

// Gives the batch the subset's rows, and returns how many samples have one.
static size_t keep_selected(struct timed_samples *samples, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        cache_prefetch(&samples->row_numbers[samples->batch[i].row]);
    for (size_t i = 0; i < count; i++) {
        uint32_t number = samples->row_numbers[samples->batch[i].row];
        if (!number)
            continue;
        samples->wholes[kept] = samples->wholes[i];
        samples->batch[kept] = samples->batch[i];
        samples->batch[kept++].row = number - 1;
    }
    return kept;
}

bool timed_samples_next_batch(struct timed_samples *samples) {
    size_t kept = 0;
    for (size_t count; !kept && (count = read_batch(samples));)
        kept = samples->row_numbers ? keep_selected(samples, count) : count;
    for (size_t i = 0; i < kept; i++)
        cache_prefetch(&samples->cut.subset->rows[samples->batch[i].row].thread);
    samples->at = 0;
    samples->len = kept;
    return kept > 0;
}

bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample) {
    if (samples->at == samples->len && !timed_samples_next_batch(samples))
        return false;
    *sample = samples->batch[samples->at++];
    return true;
}

void timed_samples_free(struct timed_samples *samples) {
    memory_free(samples->row_numbers);
}
