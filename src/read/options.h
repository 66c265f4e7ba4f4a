// How to read files, and what to keep of them.
#pragma once

#include "io/input.h"
#include "model/weight.h"

struct read_options {
    struct input_options input;
    const char *format;        // NULL finds it by content
    const char *weight;        // becomes the profile's default; NULL is each file's own
    bool weight_may_fall_back; // a file without that weight gives "samples", or its own
    bool ignores_file_names;   // else Node's say which thread a profile is of
    unsigned keep;             // enum keep
    bool times_may_be_thinned; // see firefox/thinning.h
    double keep_times_until;   // nanoseconds from a file's first sample; 0 keeps all
    bool merge_tiers;
    string_vector own_prefixes; // borrowed, for the profile to keep
};
