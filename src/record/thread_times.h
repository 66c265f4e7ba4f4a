// Follows each thread between running, ready and blocked, and adds its time to the weights.
#pragma once

#include "platform/observation.h"
#include "read/perf_data/machine.h"

enum { RECORD_WEIGHTS = 4 };
extern const struct weight_offer record_weights[RECORD_WEIGHTS];

// Set the first four members, and zero the rest.
struct thread_times {
    struct machine *machine;
    uint64_t interval;
    bool without_kernel;   // running time that gave no samples goes to "[kernel]"
    bool has_all_switches; // so what is left of it at a thread's end is known: "[unsampled]"

    uint64_t sampled_time, kernel_time, remainder_time;

    // The rest is private.
    VECTOR(struct thread_time) threads;
    struct id_map thread_of_tid; // counted from 1
    frame_id kernel_frame, unsampled_frame;
    int64_t left_running, left_ready; // of threads that have ended, and in no weight yet
};

// Offers the weights. Fails if the builder wants another.
bool thread_times_begin(struct thread_times *times);
// `now` is on the recording's own clock. `stack` is that of a SEEN_RUNNING or SEEN_WAITING.
void thread_times_note(struct thread_times *times, const struct observation *seen, uint64_t now,
                       stack_id stack);
// Ends the waits that are still going on.
void thread_times_finish(struct thread_times *times, uint64_t now);
void thread_times_free(struct thread_times *times);
