// What profq adds to the Firefox files that it writes, for reader and writer. It all stands under
// one key, in `meta`, in a library and in a thread's `samples`; docs/convert.md has the layout.
#pragma once

#include "model/profile.h"

#define EXTENSION_KEY "profq"

enum { EXTENSION_WEIGHTS_MAX = 5 };

// The columns of each weight.
enum extension_amount { AMOUNT_WEIGHT, AMOUNT_COUNT, AMOUNT_CPU, AMOUNT_KINDS };
static const char *const extension_amount_keys[AMOUNT_KINDS] = {"weight", "count", "cpu"};

// The columns that all weights share.
enum extension_trait { TRAIT_DURATION, TRAIT_STATE, TRAIT_TAGS, TRAIT_KINDS };
static const char *const extension_trait_keys[TRAIT_KINDS] = {"duration", "state", "tags"};

// By enum count_kind and enum address_kind.
static const char *const extension_count_kinds[] = {"samples", "assumed", "entries", "calls"};
static const char *const extension_address_kinds[] = {"none", "relative", "file-offset", "virtual",
                                                      "absolute"};

// The warnings about how a recording went, which hold for any copy of it.
static const char *const extension_warning_codes[] = {
    "lost-samples",     "throttled",       "missed-threads",     "no-wait-stacks",
    "kernel-unsampled", "ptrace-sampler",  "estimated-cpu",      "unwind-no-binary",
    "unwind-stopped",   "no-elfutils",     "unwind-unsupported", "unwind-dump-too-small",
    "brief-threads",    "estimated-stacks"};

// A sample's count, where its weight has no such column.
static inline double extension_usual_count(enum unit unit, double weight) {
    return unit == UNIT_SAMPLES ? fabs(weight) : 1;
}
