// The question of `compare`: what changed between two commands that were run in pairs.
#pragma once

#include "engine/diff.h"

enum schedule {
    SCHEDULE_IN_TURN,     // one run after the other
    SCHEDULE_ONE_CORE,    // both at once
    SCHEDULE_SHORT_TURNS, // each is stopped while the other runs
};

// "in-turn", "one-core" or "short-turns".
const char *schedule_name(enum schedule schedule);

enum run_figure { FIGURE_WALL, FIGURE_CPU, FIGURE_MEMORY, FIGURE_COUNT };

// What was measured, without the warm-up. A zeroed one is empty.
struct paired_runs {
    const char *commands[SIDE_COUNT];
    enum schedule schedule;
    const char *sampler; // NULL if the commands wrote their own profiles
    double_vector figures[FIGURE_COUNT][SIDE_COUNT]; // by pair: nanoseconds, or bytes
    string_vector profiles[SIDE_COUNT];              // by pair: paths
    const char *vanishing_folder; // that of the profiles, if it is not kept; else NULL
    bool was_interrupted;
    struct arena text;
};

static inline size_t paired_runs_count(const struct paired_runs *runs) {
    return runs->profiles[SIDE_BEFORE].len;
}

void paired_runs_free(struct paired_runs *runs);

// Declare as `SCOPED(compare_result_free) struct compare_result result = {0}`. It must not move.
struct compare_result {
    const struct paired_runs *runs;
    struct diff_result diff;
    // Runs at the same time have no wall time of their own, so all of its figures are then NAN.
    struct estimate figures[FIGURE_COUNT];
    // The figure that the verdict and the gate go by. FIGURE_COUNT if they go by the profiles
    // alone, since those were made by another profiler, or only a part of them was asked about.
    enum run_figure main_figure;
    enum { NEXT_NOTHING, NEXT_TOGETHER, NEXT_LONGER, NEXT_WALL_WEIGHT } next;
    struct warnings warnings;
};

// "wall time", "CPU time" or "peak memory".
const char *run_figure_name(enum run_figure figure);

// `comparison` is of the runs' profiles.
bool compare_answer(struct compare_result *result, const struct paired_runs *runs,
                    const struct comparison *comparison, struct diff_question question,
                    struct error *err);
void compare_result_free(struct compare_result *result);
