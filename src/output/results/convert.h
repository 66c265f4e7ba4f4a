// A query as a profile in another tool's format.
#pragma once

#include "output/results/rendering.h"

enum convert_target {
    TARGET_UNKNOWN = -1,
    TARGET_FOLDED,
    TARGET_PPROF,
    TARGET_SPEEDSCOPE,
    TARGET_FIREFOX,
    TARGET_JSONL,
};

struct convert_settings {
    enum convert_target target;
    bool merge_lines; // one frame for each function, without lines, addresses or inline marks
};

// By the ending of a file's name, after any ".gz" or ".zst".
enum convert_target convert_target_of(struct text name);

// What the format holds beyond the weight.
struct needs convert_needs(enum convert_target target, size_t file_count);

// For any target but JSON Lines.
// Ignores the rendering's format and style. pprof comes out unpacked, so set the sink to compress.
// The query's warnings, and those about what the format cannot hold, become asides.
void convert_render(const struct query *query, struct convert_settings settings,
                    struct rendering *to);

// JSON Lines are written a file at a time. Start with `file_count` set.
struct convert_series {
    size_t file_count;

    // The rest is private.
    size_t files_done, records;
    struct buffer first_path, first_weight;
    enum unit unit;
    struct warnings warnings;
};

// Writes the query, which is of the next file alone. Fails if its unit is not that of the first.
// After the last file, the warnings of all become asides.
bool convert_render_next(struct convert_series *series, const struct query *query,
                         struct convert_settings settings, struct rendering *to, struct error *err);
void convert_series_free(struct convert_series *series);
