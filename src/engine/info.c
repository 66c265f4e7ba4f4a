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

static void rank_threads(struct info_result *info, size_t limit) {
    const struct subset *subset = info->query->subset;
    struct ranking_question threads = {.key.by = BY_THREAD, .limit = limit, .cpu = true};
    info->threads = ranking_compute(info->query, threads);
    info->has_activity =
        !subset_source_without_times(subset) && !subset_times_are_estimated(subset);
    info->activity =
        series_compute(subset, (struct series_question){.key = threads.key,
                                                        .totals = &info->threads.totals,
                                                        .groups = &info->threads.order,
                                                        .slices = ACTIVITY_SLICES});
}

struct needs info_needs(void) {
    return (struct needs){.keep = KEEP_CPU | KEEP_ROUGH_TIMES | KEEP_NO_STACKS};
}

enum { PART_THREADS, PART_LIBRARIES, PART_COUNT };

struct answering {
    struct info_result *info;
    size_t limit;
};

static void compute_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    const struct answering *answering = context;
    (part == PART_THREADS ? rank_threads : rank_libraries)(answering->info, answering->limit);
}

struct info_result info_answer(const struct query *query, size_t limit) {
    struct info_result info = {.query = query};
    workers_run(query->subset->jobs, PART_COUNT, compute_part, &(struct answering){&info, limit});
    return info;
}

void info_result_free(struct info_result *info) {
    ranking_free(&info->threads);
    totals_free(&info->libraries);
    series_free(&info->activity);
    vector_free(&info->library_order);
}
