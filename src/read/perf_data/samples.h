// Takes sample records, in time order, to the profile.
#pragma once

#include "read/perf_data/stacks.h"
#include "read/perf_data/weights.h"

struct samples {
    struct machine *machine;
    struct stacks stacks;
    struct weights weights;
    bool keeps_switches;
    uint64_t seen, without_event;
    uint64_t start, end; // the times of the first sample and of the last record, or 0

    u64_vector counter_values;      // as last read
    struct id_map counter_of_id;    // counted from 1
    VECTOR(struct buffer) deferred; // for each thread, samples that await their user frames
    struct id_map deferred_of_tid;  // counted from 1
};

// `samples` must not move afterwards.
void samples_init(struct samples *samples, struct machine *machine);
void samples_free(struct samples *samples);

// Takes a SAMPLE or DEFERRED_CHAIN record.
bool samples_apply(struct samples *samples, const struct record *record);
// Takes any other record, of which it follows the switches, forks and exits.
bool samples_follow(struct samples *samples, const struct record *record);
bool samples_finish(struct samples *samples);
