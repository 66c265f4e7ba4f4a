// The markers of Firefox's raw format and of the processed one, put together from their rows as the
// Firefox Profiler does it, so that both count the same.
#pragma once

#include "read/builder_markers.h"
#include "read/mozilla_payloads.h"

// Times are milliseconds, and a cell that is absent is NAN. Old versions have only `time`, and new
// ones the three after it.
struct marker_row {
    double name, time, start, end, phase;
};

// One thread's markers.
struct marker_rows {
    const void *table; // for the two functions
    struct marker_row (*row)(const void *table, size_t row);
    struct text (*string)(const void *table, size_t index);
    size_t row_count, string_count;
    const struct marker_payloads *payloads;
    thread_id thread;
    struct text pid;
    double first_sample, last_sample, interval; // milliseconds; the first two may be NAN
    double shift;                               // nanoseconds, from its clock to the file's
};

// One step of a message between processes, which waits for those of the other threads.
struct message_step {
    uint64_t message;
    double time;
    string_id name;
    thread_id thread;
    unsigned order;
};

// What one file's threads leave for its end. Zeros are the start.
struct mozilla_markers {
    VECTOR(struct message_step) steps;
    size_t thread_count;
    double first, last; // nanoseconds: the time of those threads
};

void mozilla_markers_free(struct mozilla_markers *file);

void mozilla_add_markers(struct builder *builder, const struct marker_rows *rows,
                         struct mozilla_markers *file);
// Once every thread has been added. Drops the markers that lie wholly outside the recording. That
// is from `start` to `end`, in milliseconds, unless `end` is 0; else it is the threads' time.
void mozilla_finish_markers(struct builder *builder, struct mozilla_markers *file, double start,
                            double end, double interval);

// A counter's rows are changes, so its readings are their running sum.
struct mozilla_counter {
    struct counter_series counter;
    double sum;
};

struct mozilla_counter mozilla_counter(struct builder *builder, struct text name,
                                       struct text category, string_id pid);
// `time` is nanoseconds.
void mozilla_counter_add(struct builder *builder, struct mozilla_counter *counter, double time,
                         double change);
