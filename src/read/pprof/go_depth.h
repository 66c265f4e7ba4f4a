// Go's CPU profiler keeps the innermost 64 frames of a stack, and does not mark the stacks that it
// cut. It leaves runtime.goexit off the root of a whole stack, which therefore has at most 63.
#pragma once

#include "read/builder.h"

enum { GO_FRAMES_MAX = 64 };

// A zeroed one is ready for use.
struct go_depth {
    double cpu, cut_cpu;
    bool is_other_profiler;
};

// For each stack of GO_FRAMES_MAX frames or more. Inlined calls are frames, but not locations.
void go_depth_note_deep(struct go_depth *depth, const struct profile *profile, frame_id root,
                        size_t locations, double cpu);
void go_depth_warn(const struct go_depth *depth, struct builder *builder);
