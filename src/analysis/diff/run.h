// What a diff keeps of one run, so that its profile can be dropped. Only diff.c uses this.
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/diff/matching.h"

// A function, or another group, that some sample of the run holds. Strings are in the diff's pool.
struct run_entry {
    string_id name, library, file; // as the run spells them
    string_id stable_name;         // without what differs between builds
    string_id key;                 // the same, also without a signature or a folder
    string_id signature;           // the stable name of a function that has one
    string_id stable_library, build_id;
    string_id key_file; // the file, or else one that is part of the name
    uint32_t line, column;
    bool anonymous, is_address, is_library, in_main, outside_main;
    struct measure self;
    uint32_t row; // set by the diff
};

struct diff_run {
    enum side side;
    const struct subset *subset; // may be gone, except under METRIC_TOTAL
    VECTOR(struct run_entry) entries;
    u32_vector entry_of_group; // counted from 1; 0 if no sample holds the group

    enum counting {
        COUNTING_REAL,
        COUNTING_ASSUMED, // the file's figures are taken for samples
        COUNTING_UNKNOWN,
    } counting;
    double per_sample; // how much of a sample row's `count` is one sample
    struct measure whole;
    double magnitude, sample_weight;
};

struct diff_run diff_run_make(const struct subset *subset, enum side side, struct grouping_key key,
                              struct string_pool *strings);
void diff_run_free(struct diff_run *run);

// Adds the run's weight to `rows`, once every entry has its row.
void diff_run_measure(const struct diff_run *run, const struct diff_options *options,
                      struct measure *rows, size_t row_count);
