#include "engine/info.h"

static uint32_t library_of_frame(void *subset, frame_id frame, uint32_t level) {
    (void)level;
    return ((const struct subset *)subset)->frames[frame].library;
}

static void rank_libraries(struct info_result *info, size_t limit) {
    struct subset *subset = info->query->subset;
    const struct profile *profile = subset->profile;
    info->libraries = totals_compute_custom(subset, profile->libraries.len, library_of_frame,
                                            subset, TOTALS_TOTAL);
    info->libraries.groups.items[0] = (struct group){0};
    for (library_id id = 1; id < profile->libraries.len; id++)
        info->libraries.groups.items[id].name = profile_library_name(profile, id);
    info->library_order =
        totals_rank(&info->libraries, subset, SORT_SELF, limit, &info->library_count);
}

struct needs info_needs(void) {
    return (struct needs){.keep = KEEP_CPU | KEEP_ROUGH_TIMES | KEEP_NO_STACKS};
}

struct info_result info_answer(const struct query *query, size_t limit) {
    struct ranking_question threads = {.key.by = BY_THREAD, .limit = limit, .cpu = true};
    struct info_result info = {.query = query, .threads = ranking_compute(query, threads)};
    info.has_activity =
        !subset_source_without_times(query->subset) && !subset_times_are_estimated(query->subset);
    info.activity =
        series_compute(query->subset, (struct series_question){.key = threads.key,
                                                               .totals = &info.threads.totals,
                                                               .groups = &info.threads.order,
                                                               .slices = ACTIVITY_SLICES});
    rank_libraries(&info, limit);
    return info;
}

void info_result_free(struct info_result *info) {
    ranking_free(&info->threads);
    totals_free(&info->libraries);
    series_free(&info->activity);
    vector_free(&info->library_order);
}
