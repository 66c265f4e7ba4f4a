// The clock that recordings are timed by.
#pragma once

#include "base/common.h"
#include "base/time_units.h"

#include <time.h>

static inline uint64_t clock_nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

// Nanoseconds on CLOCK_MONOTONIC.
static inline uint64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return clock_nanoseconds(now);
}

static inline struct timespec clock_span(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                             (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
}
