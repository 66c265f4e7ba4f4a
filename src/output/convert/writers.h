// Profiles in the formats of other tools. A writer warns of whatever its format cannot hold that
// changes a name, a weight or the unit.
#pragma once

#include "io/sink.h"
#include "output/convert/flat.h"

struct conversion {
    const struct subset *subset;
    struct sink *out;
    struct warnings *warnings;
    bool merge_lines; // one frame for each function, without lines, addresses or inline marks
    // What gave the subset, so that other weights can be chosen alike. Zeros for a whole profile.
    struct selection selection;
    struct limits limits;
};

void write_folded(const struct conversion *conversion);
// Unpacked: the caller sets the sink to compress.
void write_pprof(const struct conversion *conversion);
void write_speedscope(const struct conversion *conversion);
void write_firefox(const struct conversion *conversion);
// For a profile of one file, which kept no other weight. Returns the number of records. If there is
// none and it `must_write`, it writes one that weighs nothing, since an empty file has no schema.
size_t write_jsonl(const struct conversion *conversion, bool must_write);

// For the writers.

// `possible` is the flat_detail that the format can hold. Warns of functions that it would merge.
struct flat conversion_flatten(const struct conversion *conversion, unsigned possible);
// The same for the conversion's subset and those of other weights.
struct flat conversion_flatten_all(const struct conversion *conversion,
                                   const struct subset *const *subsets, size_t count,
                                   unsigned possible);
void conversion_warn_of_unit(const struct conversion *conversion, const char *format);
// What was profiled, or "".
const char *conversion_product(const struct conversion *conversion);
// Nanoseconds between samples; 0 unless all files agree on it.
double conversion_interval(const struct conversion *conversion);
