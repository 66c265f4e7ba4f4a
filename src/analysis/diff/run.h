// What a diff keeps of one run, so that its profile can be dropped. Private to this folder.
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
    bool own; // the program's own function, as under --mine
    struct measure self;
    struct measure total; // but for its `nested_total`s
    uint32_t row;         // set by the diff
};

// A sample counts once in a row's total, but which entries share a row is not known until all runs
// are read. So what an entry holds beneath another that may join its row is kept apart.
struct nested_total {
    uint32_t entry;
    uint32_t outer; // an entry, or past their number, another of these
    struct measure total;
};

struct diff_run {
    enum side side;
    VECTOR(struct run_entry) entries;
    VECTOR(struct nested_total) nested;
    u32_vector entry_of_group; // counted from 1; 0 if no sample holds the group

    enum counting {
        COUNTING_REAL,
        COUNTING_ASSUMED, // the file's figures are taken for samples
        COUNTING_UNKNOWN,
    } counting;
    struct measure whole;
    double magnitude, sample_weight;
    bool has_negative;
    bool is_exact; // every event was counted, and none was timed
};

// The entries of each frame of a subset, outermost first. A frame without samples has none.
struct frame_entries {
    u32_vector first; // by frame, and one more: where its entries start
    u32_vector entries;
};

static inline uint32_t frame_innermost_entry(const struct frame_entries *frames, frame_id frame) {
    return frames->entries.items[frames->first.items[frame + 1] - 1];
}

void frame_entries_free(struct frame_entries *frames);

// Fills `frames`, unless the grouping is by row.
struct diff_run diff_run_make(const struct subset *subset, enum side side,
                              const struct diff_options *options, struct string_pool *strings,
                              struct frame_entries *frames);
void diff_run_free(struct diff_run *run);
