// Unwinds the stack of an observation, by what its process had mapped at the time.
#pragma once

#include "platform/observation.h"
#include "read/perf_data/frames.h"

// How the unwinding of samples went. Those of blocked threads are not counted.
struct unwind_counts {
    uint64_t all, too_deep, without_binary, lost;
    size_t copy_bytes;          // of those that were too deep
    library_id missing_library; // the last
};

struct call_paths {
    struct frames frames;
    struct unwinder *unwinder;
    enum unwind_machine machine;
    struct frame_context context; // of the observation at hand
    u32_vector path;              // its frames, innermost first
    struct unwind_counts counts;
    bool met_go;
    struct id_map local_bytes_of_frame, start_of_frame; // plus 1
};

void call_paths_init(struct call_paths *paths, struct machine *machine);
void call_paths_free(struct call_paths *paths);

// Takes a SEEN_RUNNING or a SEEN_WAITING. 0 if it has no frame.
stack_id call_paths_find(struct call_paths *paths, const struct observation *seen);
void call_paths_warn(const struct call_paths *paths);
