#include "engine/summary.h"

#include "names/package.h"

#include <math.h>

enum { GROUP_ROWS = 6, OWN_ROWS = 4 };
static const double PATH_MIN_PERCENT = 2;

static bool has_packages(const struct profile *profile) {
    LOCAL_BUFFER(scratch);
    for (function_id id = 0; id < profile->functions.len; id++)
        if (package_of_function(profile, id, &scratch).len)
            return true;
    return false;
}

static bool has_rust(const struct profile *profile) {
    VECTOR_EACH (function, &profile->functions) {
        if (text_ends_with(profile_text(profile, function->file), ".rs") ||
            text_starts_with(profile_text(profile, function->name), "core::"))
            return true;
    }
    return false;
}

// The first of these groupings that divides the self weight.
static struct ranking rank_groups(const struct query *query, bool counts) {
    const enum group_by choices[] = {has_packages(query->profile) ? BY_CRATE : BY_LIBRARY, BY_FILE,
                                     BY_THREAD};
    for (size_t i = 0;; i++) {
        struct ranking ranking = ranking_compute(
            query, (struct ranking_question){
                       .key.by = choices[i], .limit = GROUP_ROWS, .counts = counts, .cpu = true});
        bool divides = ranking.order.len > 1 && ranking_group(&ranking, 1)->self != 0;
        if (divides || i + 1 == COUNT_OF(choices))
            return ranking;
        ranking_free(&ranking);
    }
}

// Rates each frame of the hot path by how much it tells. The last frame is highest, then the user's
// own code; within those, a frame rates by the weight that does not go on to the next.
static double *rate_frames(const struct summary_result *summary) {
    const outline *path = &summary->path;
    const bool *own = summary->own.functions;
    double *ratings = NEW_ARRAY(double, path->len);
    for (size_t i = 0; i < path->len; i++) {
        const struct outline_line *line = &path->items[i];
        bool is_end = i + 1 == path->len;
        double leaving =
            subset_percent(summary->query->subset, line->total - (is_end ? 0 : line[1].total));
        ratings[i] = is_end ? HUGE_VAL : fabs(leaving) + (own[line->function] ? 100 : 0);
    }
    return ratings;
}

// Of two equal ratings, the deeper frame is first.
static int compare_ratings(const void *a, const void *b, const void *context) {
    const double *ratings = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = COMPARE(ratings[second], ratings[first]);
    return order ? order : COMPARE(second, first);
}

static u32_vector order_path(const struct summary_result *summary) {
    OWNED double *ratings = rate_frames(summary);
    u32_vector order = {0};
    for (uint32_t step = 0; step < summary->path.len; step++)
        VECTOR_PUSH(&order, step);
    VECTOR_SORT(&order, compare_ratings, ratings);
    return order;
}

// Rows without self weight are ordered by name, so they say nothing.
static size_t rows_with_self_weight(const struct ranking *ranking) {
    size_t rows = ranking->order.len;
    while (rows > 1 && ranking_group(ranking, rows - 1)->self == 0)
        rows--;
    return rows;
}

struct needs summary_needs(void) {
    return (struct needs){.keep = KEEP_CPU, .totals = true};
}

struct summary_result summary_answer(const struct query *query, struct summary_question question) {
    struct ranking_question functions = {
        .limit = question.limit, .counts = question.counts, .cpu = true};
    struct summary_result summary = {.query = query,
                                     .groups = rank_groups(query, question.counts),
                                     .functions = ranking_compute(query, functions),
                                     .path = outline_hot_path(query->subset, PATH_MIN_PERCENT)};
    summary.says_packages = summary.groups.key.by == BY_CRATE && !has_rust(query->profile);
    summary.functions_with_self = rows_with_self_weight(&summary.functions);
    summary.own = own_code_find(query, &summary.functions);
    summary.own.charged.len = MIN(summary.own.charged.len, OWN_ROWS);
    summary.path_order = order_path(&summary);
    summary.advice = advice_make(query, &summary.functions, &summary.own);
    return summary;
}

void summary_result_free(struct summary_result *summary) {
    ranking_free(&summary->groups);
    ranking_free(&summary->functions);
    own_code_free(&summary->own);
    vector_free(&summary->path);
    vector_free(&summary->path_order);
    advice_free(&summary->advice);
}
