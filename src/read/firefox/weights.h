// The weights that a file may have.
#pragma once

#include "model/weight.h"

// The first three are in the order of enum weight_type.
enum firefox_weight {
    FIREFOX_SAMPLES,
    FIREFOX_TRACING,
    FIREFOX_BYTES,
    FIREFOX_CPU,
    FIREFOX_CYCLES,
    FIREFOX_WALL,
    FIREFOX_NATIVE_ALLOCATED,
    FIREFOX_NATIVE_FREED,
    FIREFOX_NATIVE_RETAINED,
    FIREFOX_JS_ALLOCATED,
    FIREFOX_WEIGHT_COUNT,
};

static inline bool is_allocation(enum firefox_weight weight) {
    return weight >= FIREFOX_NATIVE_ALLOCATED && weight < FIREFOX_WEIGHT_COUNT;
}

// Some of those that are kept.
struct firefox_weights {
    struct firefox_kept {
        enum firefox_weight kind;
        weight_id column;
    } items[FIREFOX_WEIGHT_COUNT];
    size_t len;
};
