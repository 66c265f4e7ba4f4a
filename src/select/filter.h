// The steps that turn a profile into a subset. Only subset.c and the filter files use this.
#pragma once

#include "base/nearest.h"
#include "select/subset.h"

struct filter {
    struct profile *profile;
    struct subset *subset; // so far
    const struct selection *selection;
    const struct limits *limits;
    struct error *err;
};

bool filter_samples(struct filter *filter);
bool filter_reshape(struct filter *filter);

// Sets `matched[function]` for each function whose name the pattern matches, and warns if there is
// none. A pattern with '!' may also match "library!name". `option` must be a literal.
bool filter_match_functions(struct filter *filter, const char *option, const char *pattern,
                            bool *matched);

// How many of a frame's levels remain under --no-inline: all, one or none.
static inline uint32_t filter_levels(const struct filter *filter, const struct frame *frame) {
    if (!filter->selection->no_inline)
        return frame_depth(frame);
    return frame->flags & FRAME_INLINED ? 0 : 1;
}

// Makes the subset's rows its own, so that they can be changed.
void filter_own_rows(struct subset *subset);
// Removes the rows whose stack was set to 0.
void filter_drop_emptied_rows(struct subset *subset);
