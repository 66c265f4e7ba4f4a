// When each thread's weight was recorded.
#pragma once

#include "select/subset.h"

enum { ACTIVITY_COLUMNS = 24 };

// Absolute weight in equal parts of the first file's duration.
struct activity {
    bool has_times;
    double columns[ACTIVITY_COLUMNS];
};

// By thread. The profile should have KEEP_TIMES. The caller frees it.
struct activity *activity_of_threads(const struct subset *subset);
