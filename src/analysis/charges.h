// Weight charged to the innermost of some chosen functions on each stack, as --mine does.
#pragma once

#include "select/subset.h"

struct charge {
    struct site site; // the function, with the line of it that is charged most, if any is known
    double weight;
};

struct charges {
    VECTOR(struct charge) list; // heaviest first, then by name
    double uncharged;           // of the stacks that hold none of the functions
};

// Where each stack is charged. The subset must outlive it.
struct payers {
    const struct subset *subset;
    const struct site **of_frame; // NULL for a frame without a chosen function
    frame_id *of_stack;
};

// `chosen` is by function id.
struct payers payers_find(const struct subset *subset, const bool *chosen);
void payers_free(struct payers *payers);

// `weights` is by the frames in `of_stack`, where 0 is no frame.
struct charges charges_of_frames(const struct payers *payers, const double *weights);
void charges_free(struct charges *charges);
