// What Firefox's raw format and the processed one spell alike.
#pragma once

#include "read/json_values.h"

// The value of `meta.categories`. The first grey one is for stacks that name none.
void mozilla_parse_categories(struct json *json, struct builder *builder, u32_vector *names,
                              string_id *fallback);

// The value of a library's `codeId`, as a build id.
string_id mozilla_parse_code_id(struct json *json, struct builder *builder);

// Of a sample's `threadCPUDelta`, in nanoseconds; 0 for cycles, and for what is not a time.
double mozilla_cpu_unit(struct text spelling);

// samply calls a module "[name]", so only its path tells it from "[vdso]".
bool mozilla_is_kernel(const struct profile *profile, const struct library *library);

// What is known of a sample, in nanoseconds.
struct mozilla_timing {
    double interval;
    double nominal; // its number of samples times the interval
    double cpu;     // since the thread's previous sample; 0 if unknown
};

// How much of the gap before a sample its thread spent asleep, with no sample to show where.
// `samples_sleepers` is whether the profiler also samples threads that are not running.
// A thread that used no CPU has not moved, so its stack is right for the whole gap.
static inline double mozilla_time_asleep(struct mozilla_timing timing, double gap,
                                         bool samples_sleepers) {
    // How late a sample may be, in intervals. A profiler that samples sleepers is itself late at
    // times, and its next sample is then the best guess of where the thread was.
    const double late_running = 0.25, late_with_sleepers = 10;
    const double usual_interval = 1e6; // for a file that gives none
    double unexplained = gap - MAX(timing.cpu, timing.nominal);
    double interval = timing.interval > 0 ? timing.interval : usual_interval;
    double late = interval * (samples_sleepers ? late_with_sleepers : late_running);
    return unexplained > late && timing.cpu > 0 ? round(unexplained) : 0;
}

// Whether a table's cell is the index of one of `count` rows.
static inline bool is_index(double cell, size_t count) {
    return cell >= 0 && cell < (double)(int64_t)count && cell == (double)(int64_t)cell;
}
