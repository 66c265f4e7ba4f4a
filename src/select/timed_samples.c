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

// Reads on, past the blocks that the range's index rules out. Times are made to count from the
// file's first sample. Returns how many there were.
static size_t read_entries(struct cut_samples *samples, struct time_entry *entries) {
    const struct subset *subset = samples->subset;
    size_t count = time_index_read(&subset->time, &samples->reader, entries, TIMED_BATCH);
    const struct weight_part *parts = subset->weight->parts.items;
    for (size_t i = 0; i < count; i++)
        entries[i].time -= parts[entries[i].source].start;
    return count;
}

// Gives the next piece of the entry at `samples->at`, if any, and moves on once it has no more.
static bool cut_next_piece(struct cut_samples *samples, struct time_entry *piece) {
    const struct subset *subset = samples->subset;
    *piece = samples->entries[samples->at];
    struct window window;
    bool has_window = windows_next(&subset->during, &subset->time, piece->source,
                                   samples->rows[piece->row].thread,
                                   samples->resumes ? samples->resume : piece->time, &window);
    samples->resumes = has_window && window.to < piece->time + piece->duration;
    samples->resume = window.to;
    samples->at += !samples->resumes;
    return has_window && cut_to_window(piece, window);
}

size_t cut_samples_read(struct cut_samples *samples, struct time_entry *pieces,
                        struct uncut_sample *wholes) {
    const struct time_range range = samples->subset->time;
    const bool has_markers = samples->subset->during.profile;
    size_t count = 0;
    while (count < TIMED_BATCH) {
        if (samples->at == samples->len) {
            samples->at = 0;
            if (!(samples->len = read_entries(samples, samples->entries)))
                break;
        }
        const struct time_entry *entry = &samples->entries[samples->at];
        double end = entry->time + MAX(entry->duration, 0);
        wholes[count] = (struct uncut_sample){entry->weight, entry->duration};
        if (range.spelled && (entry->time > range.to || end < range.from)) {
            samples->at++;
        } else if (!has_markers && entry->time >= range.from && end < range.to) {
            pieces[count++] = *entry;
            samples->at++;
        } else {
            count += cut_next_piece(samples, &pieces[count]);
        }
    }
    for (size_t i = 0; range.scale != 0 && i < count; i++) {
        pieces[i].weight *= range.scale;
        pieces[i].cpu *= range.scale;
    }
    return count;
}

struct timed_samples timed_samples_begin(const struct subset *subset) {
    const struct sample_table *table = &subset->profile->samples;
    const struct weight_column *column = &table->columns.items[subset->weight_id];
    struct timed_samples samples = {
        .cut = {.subset = subset, .rows = table->keys.rows.items, .reader.log.log = &column->log},
        .drawn = &column->drawn,
    };
    if (!subset->origins) // the subset has every row that the log can give
        return samples;
    samples.row_numbers = NEW_ZEROED(uint32_t, table->keys.rows.len);
    bool has_times = column->log.bytes.len || column->drawn.bytes.len;
    for (uint32_t row = 0; has_times && row < subset->row_count; row++)
        samples.row_numbers[subset_origin(subset, row)] = row + 1;
    return samples;
}

struct timed_samples timed_samples_begin_unthinned(const struct subset *subset) {
    struct timed_samples samples = timed_samples_begin(subset);
    const struct weight_column *column = &subset->profile->samples.columns.items[subset->weight_id];
    if (subset->weight->has_unthinned) {
        samples.drawn = NULL;
        samples.blocks = column->unthinned.items;
        samples.block_count = column->unthinned.len;
    }
    return samples;
}

static size_t read_block(struct timed_samples *samples) {
    for (; samples->block_count && samples->in_block == samples->blocks->len; samples->blocks++) {
        samples->block_count--;
        samples->in_block = 0;
    }
    if (!samples->block_count)
        return 0;
    const struct sample_block *block = samples->blocks;
    double start = samples->cut.subset->weight->parts.items[block->source].start;
    size_t first = samples->in_block, count = MIN(block->len - first, TIMED_BATCH);
    for (size_t i = 0; i < count; i++)
        samples->batch[i] =
            (struct time_entry){.time = block->times[first + i] - start,
                                .weight = block->weights ? block->weights[first + i] : 1,
                                .count = 1,
                                .row = block->rows[first + i],
                                .source = block->source};
    samples->in_block += count;
    return count;
}

// With the profile's rows. Returns how many.
static size_t read_batch(struct timed_samples *samples) {
    const struct subset *subset = samples->cut.subset;
    if (subset->time.spelled || subset->during.profile)
        return cut_samples_read(&samples->cut, samples->batch, samples->wholes);
    size_t count = read_entries(&samples->cut, samples->batch);
    if (!count && samples->drawn) {
        samples->cut.reader = (struct indexed_reader){.log.log = samples->drawn};
        samples->drawn = NULL;
        count = read_entries(&samples->cut, samples->batch);
    }
    count = count ? count : read_block(samples);
    for (size_t i = 0; i < count; i++)
        samples->wholes[i] =
            (struct uncut_sample){samples->batch[i].weight, samples->batch[i].duration};
    return count;
}

// Gives the batch the subset's rows, and returns how many samples have one. That is too random to
// branch on.
static size_t keep_selected(struct timed_samples *samples, size_t count) {
    uint32_t numbers[TIMED_BATCH];
    for (size_t i = 0; i < count; i++)
        numbers[i] = samples->row_numbers[samples->batch[i].row];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        samples->wholes[kept] = samples->wholes[i];
        samples->batch[kept] = samples->batch[i];
        samples->batch[kept].row = numbers[i] - 1;
        kept += numbers[i] != 0;
    }
    return kept;
}

bool timed_samples_next_batch(struct timed_samples *samples) {
    size_t kept = 0;
    for (size_t count; !kept && (count = read_batch(samples));)
        kept = samples->row_numbers ? keep_selected(samples, count) : count;
    samples->at = 0;
    samples->len = kept;
    return kept > 0;
}

void timed_samples_free(struct timed_samples *samples) {
    memory_free(samples->row_numbers);
}
