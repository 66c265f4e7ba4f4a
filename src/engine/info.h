// The question of `info`: what a file holds, by thread and by library.
#pragma once

#include "analysis/timeline/series.h"
#include "engine/ranking.h"

enum { ACTIVITY_SLICES = 24 };

struct info_result {
    const struct query *query;
    struct ranking threads;   // a group's index is its thread id
    bool has_activity;        // the file has real times
    struct series activity;   // of the ranked threads
    struct totals libraries;  // a group's index is its library id
    u32_vector library_order; // of those to show
    size_t library_count;     // of all that have weight
};

struct needs info_needs(void);
// Ranks at most `limit` threads and as many libraries; 0 is all.
struct info_result info_answer(const struct query *query, size_t limit);
void info_result_free(struct info_result *info);
