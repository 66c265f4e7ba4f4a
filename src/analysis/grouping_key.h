// What --by names: the kind of thing that a row of a ranking or a diff stands for.
#pragma once

#include "base/error.h"

enum group_by {
    BY_FUNCTION,
    BY_LINE,
    BY_FILE,
    BY_LIBRARY,
    BY_CRATE,
    BY_THREAD,
    BY_CATEGORY,
    BY_PROCESS,
    BY_TAG,
    BY_COST,
};

// For help. The first words are in the order of the enum.
#define GROUPING_WORDS                                                                             \
    "function|line|file|library|crate|thread|category|process|tag:KEY|cost|package"

// A zeroed one is by function.
struct grouping_key {
    enum group_by by;
    const char *tag; // the key, for BY_TAG
};

// The result points into `spelled`. NULL is by function.
bool grouping_key_parse(const char *spelled, struct grouping_key *key, struct error *err);

// What a profile must keep for this grouping, as enum keep.
unsigned grouping_needs(enum group_by by);

// Whether a sample belongs to just one group, so that self and total are the same.
static inline bool grouping_is_by_row(enum group_by by) {
    return by == BY_THREAD || by == BY_PROCESS || by == BY_TAG || by == BY_COST;
}
