// Makes a profile of observations, which come in time order.
#pragma once

#include "engine/session.h"
#include "record/call_paths.h"
#include "record/sampler.h"
#include "record/thread_times.h"

// The recording's own clock starts at 0, and stands still during pauses.
struct record_clock {
    uint64_t zero;      // by clock_now; pauses move it on
    uint64_t paused_at; // 0 while it runs
};

static inline uint64_t record_clock_read(const struct record_clock *clock, uint64_t time) {
    time = clock->paused_at ? MIN(time, clock->paused_at) : time;
    return time - MIN(time, clock->zero);
}

static inline void record_clock_pause(struct record_clock *clock, uint64_t time) {
    clock->paused_at = clock->paused_at ? clock->paused_at : time;
}

static inline void record_clock_resume(struct record_clock *clock, uint64_t time) {
    clock->zero += clock->paused_at ? time - clock->paused_at : 0;
    clock->paused_at = 0;
}

struct collector {
    struct builder builder;
    struct recording recording;
    struct machine machine;
    struct call_paths paths;
    struct thread_times times;
    struct record_clock clock;
    VECTOR(struct jitdump_mapping) jitdumps;
    struct buffer record;
    struct error err;
};

// `base` must outlive it. NULL sets `err`.
struct collector *collector_new(const struct session *base, uint64_t interval, bool without_kernel,
                                struct error *err);
void collector_take(struct collector *collector, const struct observation *seen);

struct recording_facts {
    const char *path, *product, *sampler;
    uint64_t duration;
    struct sampler_gaps gaps;
};

// Returns the frozen profile, and drops the collector. NULL sets `err`.
struct profile *collector_finish(struct collector **collector, const struct recording_facts *facts,
                                 struct error *err);
void collector_drop(struct collector **collector); // *collector may be NULL
