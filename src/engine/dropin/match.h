// The question of `match`: the functions whose source files match a pattern.
#pragma once

#include "base/regex.h"
#include "engine/ranking.h"

struct match_question {
    const char *pattern;
    struct regex *regex; // compiled from it
    enum sort_by sort;
};

struct match_result {
    const struct query *query;
    const char *pattern;
    struct ranking ranking;   // of all matching functions
    double self, count;       // their sums
    const char *unit;         // the file's own
    double unit_size;         // in the profile's unit
    struct warnings warnings; // the query's, and one if nothing matched
};

static const struct needs MATCH_NEEDS = {.keep = KEEP_PLACES};

// Fills a zeroed result, which must be freed even on failure.
bool match_answer(struct match_result *match, const struct query *query,
                  struct match_question question, struct error *err);
void match_result_free(struct match_result *match);

struct text match_file_of(const struct match_result *match, const struct group *group);
