// The single samples behind a subset, from the profile's time log.
#pragma once

#include "select/subset.h"
#include "select/time_index.h"

enum { TIMED_BATCH = 256, TIMED_AHEAD = 16 };

struct uncut_sample {
    double weight, duration;
};

// Goes through a log, and cuts its samples to the subset's --time and --during. A sample that lasts
// may come in several pieces. Start with `subset`, `rows` and `reader.log.log` set.
struct cut_samples {
    const struct subset *subset;
    const struct row *rows; // those that the log refers to
    struct indexed_reader reader;

    // The rest is private.
    struct time_entry entries[TIMED_BATCH];
    size_t len, at;
    bool resumes; // the entry at `at` may have more pieces, from `resume` on
    double resume;
};

// Gives up to TIMED_BATCH pieces, and for each the sample that it is of. Returns how many; 0 at the
// end. A piece's `time` counts from its file's first sample. The subset must have a range or
// markers.
size_t cut_samples_read(struct cut_samples *samples, struct time_entry *pieces,
                        struct uncut_sample *wholes);

// Goes through the samples that the selection left, in the order they were read; or in no order, if
// the weight's times are thinned. There are none unless the profile has KEEP_TIMES.
struct timed_samples {
    struct cut_samples cut;
    uint32_t *row_numbers; // by the profile's row: the subset's, counted from 1

    const struct time_log *drawn;      // to be read after the present log; or NULL
    const struct sample_block *blocks; // or these, in its place
    size_t block_count, in_block;

    // Rows come in no order, so a batch is read ahead, whose waits for memory overlap.
    struct time_entry batch[TIMED_BATCH];
    struct uncut_sample wholes[TIMED_BATCH]; // of which those are pieces
    size_t len, at;
};

struct timed_samples timed_samples_begin(const struct subset *subset);
// With the samples of KEEP_UNTHINNED, where the weight has them. They lack their CPU time.
struct timed_samples timed_samples_begin_unthinned(const struct subset *subset);
// Replaces the batch, for a caller that takes whole ones. False at the end.
bool timed_samples_next_batch(struct timed_samples *samples);
void timed_samples_free(struct timed_samples *samples);

// The row of a sample that comes soon, for prefetching what is kept by row.
static inline uint32_t timed_samples_coming_row(const struct timed_samples *samples) {
    return samples->batch[MIN(samples->at + TIMED_AHEAD, samples->len - 1)].row;
}

// The sample's `row` is the subset's, and its `time` counts from its file's first sample.
static inline bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample) {
    if (samples->at == samples->len && !timed_samples_next_batch(samples))
        return false;
    cache_prefetch(&samples->cut.subset->rows[timed_samples_coming_row(samples)].thread);
    *sample = samples->batch[samples->at++];
    return true;
}
