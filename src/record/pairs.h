// Runs two commands in pairs, so that whatever else the machine does falls on both alike.
#pragma once

#include "engine/compare.h"
#include "record/run_folder.h"

enum { PAIRS_MIN = 3, PAIRS_MAX = 1000 }; // where time decides their number

struct pairs_progress {
    size_t done; // pairs, without the warm-up
    bool is_warming_up;
    uint64_t elapsed;
};

struct pairs_plan {
    const char *commands[SIDE_COUNT];
    const char *prepare; // for a shell; may be NULL
    bool in_shell, native_only;
    enum schedule
        schedule; // SCHEDULE_ONE_CORE gives way to short turns if a command has use for more
    size_t warm_ups;
    size_t pairs;      // the most; 0 leaves it to `max_time`
    uint64_t max_time; // nanoseconds; 0 leaves it to `pairs`
    unsigned rate;     // 0 is the schedule's own
    // Is called many times a second, and returns false to end the runs.
    bool (*watch)(const struct pairs_progress *progress, void *context);
    void *context;
};

// Finds the slips that show without a run, and whether the commands write their own profiles.
bool pairs_check(const struct pairs_plan *plan, bool *write_profiles, struct error *err);

// Fills a zeroed `runs`, with profiles in the folder. `request` says how to read and name them.
// Being ended by the watcher is no failure, though it may leave no pair.
bool pairs_run(struct paired_runs *runs, const struct pairs_plan *plan,
               const struct request *request, const struct run_folder *folder, struct error *err);
