// What a recording holds: which events, at what intervals, and so which weights it can give.
#pragma once

#include "read/builder.h"
#include "read/jfr/values.h"

// Bits, kept in each type's `event`.
enum jfr_event_kind {
    EVENT_EXECUTION = 1 << 0,
    EVENT_NATIVE_METHOD = 1 << 1,
    EVENT_WALL_CLOCK = 1 << 2,
    EVENT_CPU_TIME = 1 << 3,
    EVENT_ALLOCATION = 1 << 4,
    EVENT_NEW_TLAB = 1 << 5,
    EVENT_OUTSIDE_TLAB = 1 << 6,
    EVENT_LOCK = 1 << 7,
    EVENT_IO = 1 << 8,
    EVENT_SLEEP = 1 << 9, // also a park, and a wait on a monitor
    EVENT_OLD_OBJECT = 1 << 10,
    EVENT_THREAD_START = 1 << 11,
    EVENT_SETTING = 1 << 12,
    EVENT_JVM = 1 << 13,
    EVENT_DATA_LOSS = 1 << 14,
    EVENT_SAMPLES_LOST = 1 << 15,
};

enum jfr_measure {
    MEASURE_SAMPLES,
    MEASURE_OBJECTS,
    MEASURE_BYTES,
    MEASURE_DURATION,
    MEASURE_PERIOD,        // each event has its own
    MEASURE_CPU_INTERVAL,  // samples times the interval, where that is known to be CPU time
    MEASURE_WALL_INTERVAL, // likewise for wall-clock time
};

struct jfr_weight {
    const char *name;
    unsigned events;
    enum jfr_measure measure;
};

// Settings stay in force until a later chunk changes them. A zeroed survey is empty.
struct jfr_survey {
    unsigned weights;            // a bit for each that some chunk has events for
    unsigned events_with_stacks; // kinds of which some event has a stack trace
    string_id commonest_unread;  // of the events with stack traces that no weight is made of
    size_t commonest_unread_count;
    string_id process, pid;
    // async-profiler's settings; intervals are nanoseconds, and 0 asks for its default.
    enum { ENGINE_OTHER, ENGINE_NONE, ENGINE_CPU, ENGINE_WALL } engine;
    double interval, wall_interval;
    bool also_wall;
    double period;                   // the JDK's
    double lost_bytes, lost_samples; // in the latest chunk
};

// Adds a chunk to the survey, classifies its event types, and describes the builder's source.
bool jfr_survey_chunk(struct jfr_survey *survey, struct jfr_chunk *chunk, struct builder *builder);

// Nanoseconds that one sample stands for under a MEASURE_*_INTERVAL; 0 if that is not known.
double jfr_survey_interval(const struct jfr_survey *survey, const struct jfr_weight *weight);

// The CPU time of each execution sample, which only async-profiler tells; else 0.
double jfr_survey_cpu_per_sample(const struct jfr_survey *survey);

// The weight that the options ask for, of those seen so far; NULL if there is none. `settled` says
// that no later chunk can change the answer.
const struct jfr_weight *jfr_survey_weight(const struct jfr_survey *survey,
                                           const struct read_options *options, bool *settled);

// Goes through the weights seen so far, one for each name. NULL starts, and ends.
const struct jfr_weight *jfr_survey_next_weight(const struct jfr_survey *survey,
                                                const struct jfr_weight *after);

// Tells the builder which weights there are, once every chunk was surveyed.
bool jfr_survey_offer(const struct jfr_survey *survey, struct builder *builder);
