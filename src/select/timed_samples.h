// The single samples behind a subset, from the profile's time log.
#pragma once

#include "select/subset.h"

// Moves the entry's time to count from its file's first sample, and cuts it to the range, which
// may be unset. False if nothing of it is left.
bool time_range_cut(const struct time_range *range, const struct weight *weight,
                    struct time_entry *entry);

// Goes through the samples that the selection left, in the order they were read. There are none
// unless the profile has KEEP_TIMES.
struct timed_samples {
    const struct subset *subset;
    struct time_log_reader log;
    uint32_t *row_numbers; // by the profile's row: the subset's, counted from 1
};

struct timed_samples timed_samples_begin(const struct subset *subset);
// The sample's `row` is the subset's, and its `time` counts from its file's first sample.
bool timed_samples_next(struct timed_samples *samples, struct time_entry *sample);
void timed_samples_free(struct timed_samples *samples);
