// A flame graph as it was drawn: boxes with inclusive counts.
#pragma once

#include "base/string_pool.h"
#include "io/input.h"
#include "read/units.h"

// In place of a box's parent.
static const uint32_t PARENT_NONE = UINT32_MAX, PARENT_UNKNOWN = UINT32_MAX - 1;

struct box {
    double x, y, width, height;
    double count;    // NAN if the picture does not give it
    double children; // the sum of their counts
    uint32_t child_count;
    uint32_t parent;
    uint64_t offset;         // in the file
    string_id name, origin;  // in the picture's `texts`; only profq's own boxes have an origin
    uint8_t root_likelihood; // 0 for a box that is surely no root
};

struct picture {
    VECTOR(struct box) boxes;
    struct string_pool texts;
    struct spelled_unit unit; // of the counts
    double step;              // they were rounded to a multiple of this
    bool has_exact_places;    // `x` and `width` are counts of the input, as inferno gives them
    bool is_differential;
    size_t measured; // how many counts were taken from the width of their box

    // profq's own pictures say more.
    bool is_own, is_inverted, omits_frames;
};

// Gives every box its parent and count, and puts parents before their children. A root has
// PARENT_NONE. On failure the input's error is set.
bool picture_read(struct input *in, struct picture *picture);
void picture_free(struct picture *picture);

// For picture_read.
bool picture_link_boxes(struct input *in, struct picture *picture);
