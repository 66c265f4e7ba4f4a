// A time on a file's clock, in the file's unit. A double holds microseconds since 1970 only to a
// quarter of one, which is enough to put a span inside its neighbour. So the whole part is kept
// apart, and only differences become doubles.
#pragma once

#include "base/text.h"

#include <math.h>

struct instant {
    int64_t whole; // not negative
    double rest;   // NAN if the time is unknown
};

#define NO_INSTANT ((struct instant){.rest = NAN})

static inline bool instant_is_known(struct instant instant) {
    return !isnan(instant.rest);
}

// NAN if either is unknown.
static inline double instant_since(struct instant instant, struct instant origin) {
    return (double)(instant.whole - origin.whole) + (instant.rest - origin.rest);
}

static inline struct instant instant_after(struct instant instant, double later) {
    return (struct instant){instant.whole, instant.rest + later};
}

// The whole part, as an origin for times near it.
static inline struct instant instant_origin(struct instant instant) {
    return (struct instant){instant.whole, floor(instant.rest)};
}

// Takes `12`, `12.5` or `1.25e1`, from 0 to the largest whole part. False for anything else.
bool instant_parse(struct text text, struct instant *instant);
