// The stretches of time that --during chose, for each thread.
#pragma once

#include "model/profile.h"
#include "select/selection.h"

// Nanoseconds from its file's first sample; `to` is not included.
struct window {
    uint64_t owner; // private: the file, and the thread or process
    double from, to;
};

struct windows {
    const struct profile *profile; // NULL without --during, when all time is one window
    VECTOR(struct window) list;    // by owner and time; those of one owner do not overlap
};

// Stands for a thread, to ask when any thread of a file is covered.
#define ANY_THREAD ((thread_id)UINT32_MAX)

// From the markers that have one of `names` as their name or detail. Warns of a name that gives
// no window.
struct windows windows_make(const struct profile *profile, const struct weight *weight,
                            const string_vector *names, struct warnings *warnings);
void windows_free(struct windows *windows);

// The first stretch from `time` on that covers the thread and lies in `range`, which may be unset.
// False if there is none.
bool windows_next(const struct windows *windows, const struct time_range *range, uint32_t source,
                  thread_id thread, double time, struct window *next);
