// A query as a profile in another tool's format.
#pragma once

#include "output/results/rendering.h"

enum convert_target {
    TARGET_UNKNOWN = -1,
    TARGET_FOLDED,
    TARGET_PPROF,
    TARGET_SPEEDSCOPE,
    TARGET_FIREFOX
};

struct convert_settings {
    enum convert_target target;
    bool merge_lines; // one frame for each function, without lines, addresses or inline marks
};

// By the ending of a file's name, after any ".gz".
enum convert_target convert_target_of(struct text name);

// What the format holds beyond the weight.
struct needs convert_needs(enum convert_target target, size_t file_count);

// Ignores the rendering's format and style. pprof comes out unpacked, so set the sink to compress.
// The query's warnings, and those about what the format cannot hold, become asides.
void convert_render(const struct query *query, struct convert_settings settings,
                    struct rendering *to);
