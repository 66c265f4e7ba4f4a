// The question of `timeline`: when did what run?
#pragma once

#include "analysis/timeline/episodes.h"
#include "analysis/timeline/markers.h"
#include "analysis/timeline/series.h"
#include "engine/command_line.h"
#include "engine/ranking.h"

enum { TIMELINE_SLICES = 48, TIMELINE_SLICES_MAX = 10000 };

struct timeline_question {
    struct ranking_question ranking; // of the lines, which show total weight under SORT_TOTAL
    size_t slices;                   // 0 is TIMELINE_SLICES
};

struct timeline_result {
    const struct query *query;
    struct ranking ranking;
    bool wants_all;       // no limit was asked for
    struct series series; // with the ranking's groups, in its order
    struct episodes episodes;
    struct marker_totals marked;
    size_t limit;           // of the markers and the counters to show; 0 is all
    struct suggestion next; // a closer look at the most notable episode; NULLs if none is
    struct warnings warnings;
    struct arena text;
};

// Finds the mistakes that show without a profile, so that they do not cost a load.
bool timeline_check(const struct timeline_question *question, struct error *err);
struct needs timeline_needs(const struct timeline_question *question);

// Fills a zeroed result, which must be freed even on failure. Fails if a file has no times.
bool timeline_answer(struct timeline_result *result, const struct query *query,
                     const struct timeline_question *question, struct error *err);
void timeline_result_free(struct timeline_result *result);

// As episodes_find, but only once for a query from a session store. The caller frees them.
struct episodes query_episodes(const struct query *query, const struct totals *functions);

// The range that selects a span of the subset, as --time takes it. Its text lives in `arena`.
struct time_range timeline_range(const struct subset *subset, struct time_span span,
                                 struct arena *arena);
