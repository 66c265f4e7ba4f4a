// Which samples count, what they weigh, and what their stacks look like. A zeroed selection takes
// the default weight and changes nothing.
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "base/vector.h"

// Nanoseconds from each file's first sample; `to` is not included.
struct time_range {
    const char *spelled; // as the user gave it; NULL if there is no range
    double from, to;
    double scale; // if not 0, multiplies the weights, to compare ranges of different length
    const struct time_index *index; // may be NULL; it only saves time
};

struct selection {
    const char *weight; // NULL is the profile's default

    // Samples. Every list that is not empty must be satisfied.
    struct time_range time;
    string_vector during; // any: the name or the detail of a marker that covers the sample
    bool on_cpu, no_idle;
    const char *cost;   // one of COST_WORDS, or NULL
    string_vector tags; // "key=value": any value given for a key will do, and every key must match
    string_vector threads; // any: part of a thread's name, or its id
    string_vector pids;    // any
    const char *binary;    // threads that ran the profile's main library, which this names
    string_vector focus;   // all: patterns that the stack holds
    string_vector ignore;  // none

    // Stacks, in this order. `no_inline` also goes before `focus` and `ignore`.
    bool no_inline;
    const char *root;
    string_vector hide, only_libraries, only_files;
    bool mine;
    string_vector own_prefixes; // of --mine=PREFIX; the profile must have been loaded with them
    uint32_t spared_function;   // one that `mine` does not hide, or 0
    bool collapse_recursion;
};

// Finds the slips that show without a profile, so that they do not cost a load.
bool selection_check(const struct selection *selection, const struct limits *limits,
                     struct error *err);

// Whether it chooses samples by when they were taken.
static inline bool selection_is_timed(const struct selection *selection) {
    return selection->time.spelled || selection->during.len;
}

// What a profile must keep for this selection to be made of it, as enum keep.
unsigned selection_needs(const struct selection *selection);

// Whether any of the weight may be left out, and not only moved to other functions.
bool selection_drops_samples(const struct selection *selection);

// Whether it changes stacks, or chooses samples by them.
bool selection_uses_stacks(const struct selection *selection);

// Whether it chooses threads by number. If not, those of one name in several files are one.
bool selection_names_ids(const struct selection *selection);
