// Sampling with perf_event_open: a CPU-time clock on each thread, which its descendants inherit,
// and for each CPU a ring that the kernel writes samples and changes to.
#pragma once

#include "base/vector.h"
#include "platform/observation.h"
#include "platform/own_cpus.h"

// Set the first four members, and zero the rest.
struct perf_rings {
    uint64_t interval;         // nanoseconds of CPU time between samples
    unsigned sharers;          // how many of these share the memory that the user may lock; 0 is 1
    bool start_at_exec;        // else at once
    struct own_cpus *own_cpus; // is told of each CPU whose ring has news; may be NULL

    bool without_kernel; // this user may not sample it
    uint64_t throttled;  // how often the kernel found the rate too high

    // The rest is private.
    unsigned features_dropped;
    uint64_t reported_lost;
    size_t ring_bytes;
    uint32_t stack_bytes;
    VECTOR(struct perf_ring) rings; // by CPU
    VECTOR(int) events;
    char *joined; // a record that wraps around the end of its ring
};

// Returns 0 or an errno value.
int perf_rings_add_thread(struct perf_rings *rings, uint32_t tid);
// Nanoseconds that it takes a busy CPU to fill its ring.
uint64_t perf_rings_capacity(const struct perf_rings *rings);
// Empties each ring in turn, so the observations are in order only for one CPU.
void perf_rings_drain(struct perf_rings *rings, observer *observe, void *context);
// The records that found a ring full.
uint64_t perf_rings_lost(const struct perf_rings *rings);
void perf_rings_close(struct perf_rings *rings);
