// Visits the frames of a flame graph: the stacks of all its runs, merged by function.
#pragma once

#include "output/flame/flame.h"

struct flame_frame {
    uint32_t function, depth; // both 0 for the root
    unsigned flags;           // the enum frame_flags that all of its calls share
    double width;             // the sum of absolute weights, so that parts never exceed their whole
    double total[SIDE_COUNT];
    double self[SIDE_COUNT]; // the part that is the function's self weight
    double wide, narrow;     // the width of its children that are visited, and of the others
};

struct flame_limits {
    double min_percent; // of the root's width
    size_t max_depth;   // 0 is any
};

typedef void flame_visitor(void *context, const struct flame_frame *frame);

// Depth first, widest first, and starting with the root. Returns whether any frame was too deep.
bool flame_visit_frames(const struct flame *flame, bool inverted, struct flame_limits limits,
                        flame_visitor *visit, void *context);
