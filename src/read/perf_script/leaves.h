// Restores the caller that a walk by frame pointers skips when the leaf has no frame. The text does
// not say how its chains were walked, so only what the binary proves is believed.
#pragma once

#include "read/builder.h"
#include "read/perf_script/line.h"
#include "read/skipped_callers.h"

// What a frame line says of its place, in the little room that every sample can afford to read.
struct script_spot {
    uint64_t address;
    library_id library; // 0 unless it is a native one
    bool is_kernel, is_inlined;
    bool knows_frame, is_frameless;
};

// Start as {.builder = ...}.
struct script_leaves {
    struct builder *builder;

    // The rest is private.
    struct call_graph *graph;
    bool tried;
    unsigned looks, returns_seen;
    struct skipped_callers callers;
    u32_vector restored;             // frames that await their names
    struct id_map frame_of_function; // the same, by the graph's numbers
    struct id_map has_restored;      // by library
};

bool script_leaves_is_frameless(struct script_leaves *leaves, struct script_spot *spot);

// The frame between a frameless `leaf` and `next`, or 0. Sets `is_lacking` if there is one that is
// not known.
frame_id script_leaves_caller(struct script_leaves *leaves, const struct script_spot *leaf,
                              const struct script_spot *next, bool *is_lacking);

static inline bool script_leaves_restored_in(const struct script_leaves *leaves,
                                             library_id library) {
    return id_map_get(&leaves->has_restored, library);
}

// A restored caller must be called what the text calls it, or it would be a second function. So
// when reading is done, give the lines of those libraries to the first, then call the second.
void script_leaves_learn_name(struct script_leaves *leaves, const struct script_spot *spot,
                              struct text line);
void script_leaves_name_rest(struct script_leaves *leaves);

void script_leaves_free(struct script_leaves *leaves);
