// The records that the kernel writes to the rings of perf_rings.c, as observations.
#pragma once

#include "platform/observation.h"

#include <linux/perf_event.h>

enum {
    PERF_RECORD_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                         PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER
};

struct perf_record_reader {
    observer *observe;
    void *context;
    uint64_t interval;
    uint64_t lost, throttled; // added to
};

// `record` starts with its header.
void perf_record_read(struct perf_record_reader *reader, struct text record);
