// A weight is one way to measure a profile's samples: how many they are, their CPU time, their
// bytes. This is what is known of one; its sums are a column in samples.h.
#pragma once

#include "base/string_pool.h"
#include "model/warnings.h"

// 0 is the default: the weight that the profile was loaded for, or else each file's own.
ID_TYPE(weight_id);

enum unit { UNIT_SAMPLES, UNIT_NANOSECONDS, UNIT_BYTES, UNIT_COUNT };

// "samples", "nanoseconds", "bytes" or "count".
static inline const char *unit_name(enum unit unit) {
    static const char *const names[] = {"samples", "nanoseconds", "bytes", "count"};
    return names[unit];
}

struct weight_kind {
    string_id name; // as --weight takes it
    enum unit unit;
};

// What stands behind the count of a row.
enum count_kind {
    COUNT_SAMPLES, // real samples
    COUNT_ASSUMED, // the file's own figures, which may or may not be samples
    COUNT_ENTRIES, // only the file's rows, each the sum of an unknown number of samples
    COUNT_CALLS,   // a tracer's events: how often each stack was entered
};

// What one file has of a weight.
struct weight_part {
    bool offered; // the file has the weight at all, in the same unit as the others
    bool has_samples, has_states;
    bool has_weight;      // some sample with a stack weighs other than 0
    bool has_times;       // may be false where the file has times and they were not kept
    bool times_estimated; // they are running sums of weights, not times of day
    double start, end;    // nanoseconds on the file's clock, where `has_times`
    double base;          // in a file of differences, the total that was subtracted; else 0
    // For a file that has no sample counts, but tells how it sampled: once for each `period` of
    // the weight, on average. 0 if it counted everything.
    bool has_period;
    double period;
    double cpu_per_sample; // nanoseconds that each running sample stands for; 0 if unknown
};

struct weight {
    string_id name;
    enum unit unit;
    string_id event; // what perf counted; else 0
    enum count_kind count_kind;
    bool has_cpu;       // its samples also say how much CPU time they stand for
    bool times_thinned; // an entry of its time log may stand for several samples
    bool has_unthinned; // and its column has those samples too
    bool mixed;         // the default, where it has another name in some files
    // Where the file has a unit of its own: its word, such as "seconds", and what one is in ours.
    string_id file_unit;
    double file_unit_size;
    VECTOR(struct weight_part) parts; // by source
    struct warnings warnings;         // from reading, that concern only this weight
    u64_vector warning_places;        // for each: how many of the profile's own came before it
};

enum { OTHER_UNTHINNED_MAX = 400000 };

// What a profile holds beyond the sums of its default weight. Leaving a part out saves time and
// memory, and changes the meaning of no other part.
enum keep {
    KEEP_ALL_WEIGHTS = 1 << 0,
    KEEP_TIMES = 1 << 1,      // the time log
    KEEP_TAGS = 1 << 2,       // else rows are not split by them
    KEEP_CPU = 1 << 3,        // CPU time by row, beside the weight
    KEEP_THREAD_IDS = 1 << 4, // across files; else threads of one name are one from the start
    KEEP_PLACES = 1 << 5,     // source files and lines of native code, even under --no-inline
    KEEP_SELF_LINES = 1 << 6, // self weight by source line, even where that takes an estimate
    KEEP_SQUARES = 1 << 7,    // the sum of squared weights by row, which measures sampling error
    KEEP_MARKERS = 1 << 8,    // and counters
    KEEP_CAUSES = 1 << 9,     // the weights wait, lock and alloc, and a JVM's pauses
    KEEP_LINES = KEEP_PLACES | KEEP_SELF_LINES,
    KEEP_EVERYTHING = (1 << 10) - 1,
    // Beside a thinned log, the weight and time of each sample that it stands for. A weight that is
    // not the default has them only up to OTHER_UNTHINNED_MAX samples.
    KEEP_UNTHINNED = 1 << 13,
    // The one that takes away, for a question that a call graph's edges answer: no stacks are
    // estimated from them. A session drops it if its selection looks at stacks.
    KEEP_NO_STACKS = 1 << 14,
    // Asked of a session, which turns it into KEEP_TIMES: a log that is good for seeing the course
    // of a long recording, and not for --time.
    KEEP_ROUGH_TIMES = 1 << 15,
};
