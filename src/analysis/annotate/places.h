// Finds the code of a function, and the instruction that each of its frames points into.
#pragma once

#include "analysis/annotate/code.h"

struct frame_place {
    const struct site *site; // the function's innermost in this frame; NULL if it has none
    uint32_t instruction;    // its index in the listing plus 1, or 0 if unknown
    bool is_at_start;        // of that instruction
};

// Start with the first five members set.
struct code_places {
    const struct subset *subset;
    struct annotation *annotation;
    struct code_sources sources;
    struct code_listing *listing;
    struct error *err;

    struct frame_place *of_frame;
    const char *obstacle; // why some frame has no instruction, with the fix; may be NULL
};

bool code_places_find(struct code_places *places);
void code_places_free(struct code_places *places);
