// The single samples behind a subset, from the profile's time log.
#pragma once

#include "select/subset.h"

// Goes through a log, and cuts its samples to the subset's --time and --during. A sample that lasts
// may come in several pieces. Start with `subset`, `rows` and `log.log` set.
struct cut_samples {
    const struct subset *subset;
    const struct row *rows; // those that the log refers to
    struct time_log_reader log;

    const struct time_entry *entry; // private: the one that may have more pieces, from `resume` on
    double resume;
    size_t skip_at; // private: the offset in the log at which to ask the range's index again
};

// The piece's `time` counts from its file's first sample.
bool cut_samples_next(struct cut_samples *samples, struct time_entry *piece);

enum { TIMED_BATCH = 64 };

// Goes through the samples that the selection left, in the order they were read. There are none
// unless the profile has KEEP_TIMES.
struct timed_samples {
    struct cut_samples cut;
    uint32_t *row_numbers; // by the profile's row: the subset's, counted from 1

    // Rows come in no order, so a batch is read ahead, whose waits for memory overlap.
    struct time_entry batch[TIMED_BATCH];
    struct uncut_sample {
        double weight, duration;
    } wholes[TIMED_BATCH]; // of which those are pieces
    size_t len, at;
};

struct timed_samples timed_samples_begin(const struct subset *subset);
// Replaces the batch, for a caller that takes whole ones. False at the end.
bool timed_samples_next_batch(struct timed_samples *samples);
// The sample's `row` is the subset's, and its `time` counts from its file's first sample.
bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample);
void timed_samples_free(struct timed_samples *samples);
