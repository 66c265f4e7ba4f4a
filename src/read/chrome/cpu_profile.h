// V8's CPU profile: a .cpuprofile file, or what a trace carries of one.
#pragma once

#include "read/chrome/node_parser.h"

// Times are microseconds.
struct cpu_profile {
    struct node_tree tree;
    VECTOR(int64_t) samples; // node ids
    double_vector deltas;    // from the sample before, or from the start
    struct instant start, end;
    bool has_samples; // otherwise there are only the nodes' hit counts
};

struct cpu_profile cpu_profile_empty(void);
// Reads a whole profile of the new or the old form, or a chunk of one.
void cpu_profile_parse(struct cpu_profile *profile, struct node_parser *parser);
// Appends the value of `timeDeltas`, with NAN for a NaN.
void cpu_profile_parse_deltas(struct json *json, double_vector *deltas);
// Moves the nodes and samples of `chunk` to the end of `profile`.
void cpu_profile_append(struct cpu_profile *profile, struct cpu_profile *chunk);
void cpu_profile_free(struct cpu_profile *profile);

// One time more than there are samples is when the last one ends.
static inline bool cpu_profile_has_times(const struct cpu_profile *profile) {
    return profile->has_samples && (profile->deltas.len == profile->samples.len ||
                                    profile->deltas.len == profile->samples.len + 1);
}

// A weight of a V8 profile or of a trace's samples.
struct tick_weight {
    weight_id column;
    bool by_time; // or else 1 a sample
};

struct tick_weights {
    struct tick_weight kept[2];
    size_t count;
};

struct cpu_weighing {
    thread_id thread;
    struct tick_weights weights;
    bool in_trace;         // traces get trimmed and lose chunks, so nodes may be missing
    struct instant origin; // that the file's times are counted from
    // Nanoseconds since the origin, up to which other profiles have covered the thread. Samples
    // before that are left out, and it is moved to this profile's end. May be NULL.
    double *covered;
};

bool cpu_profile_add(struct cpu_profile *profile, struct input *in, struct builder *builder,
                     struct cpu_weighing weighing);
