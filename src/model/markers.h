// What a file records beside its samples: markers, which are named stretches or points of time, and
// counters, which are named values that change. Both are empty without KEEP_MARKERS. Times are
// nanoseconds on the clock of the file's samples, and rows are in no order.
#pragma once

#include "model/rows.h"
#include "model/weight.h"

#define GC_PAUSE_NAME "GC pause"

// The threads that a marker covers.
enum marker_reach {
    REACH_THREAD,  // its own
    REACH_PROCESS, // all that share the pid of its own
    REACH_FILE,    // all, as a collector's pause does
};

struct marker {
    double start, duration; // an instant lasts 0
    string_id name;
    string_id detail; // what tells it from others of its name, such as a user's label; or 0
    thread_id thread; // 0 with REACH_FILE
    uint32_t source;  // the index of its file
    enum marker_reach reach;
    bool incomplete; // the file lacks its start or its end, so it was cut to the recording
};

struct counter_series {
    string_id name;
    string_id pid;  // 0 if it is of the whole file
    enum unit unit; // UNIT_BYTES, or UNIT_COUNT for any other number
    uint32_t source;
};

struct counter_reading {
    double time, value;
    uint32_t counter; // an index
};

struct marker_tables {
    VECTOR(struct marker) markers;
    VECTOR(struct counter_series) counters;
    VECTOR(struct counter_reading) readings;
};

static inline void marker_tables_free(struct marker_tables *tables) {
    vector_free(&tables->markers);
    vector_free(&tables->counters);
    vector_free(&tables->readings);
}
