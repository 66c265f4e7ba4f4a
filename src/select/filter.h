// The steps that turn a profile into a subset. Nothing outside select/ uses this.
#pragma once

#include "base/nearest.h"
#include "select/subset.h"

struct filter {
    const struct profile *profile;
    struct subset *subset; // so far
    const struct selection *selection;
    const struct limits *limits;
    struct error *err;
};

// In this order.
bool filter_weigh(struct filter *filter);
bool filter_samples(struct filter *filter);
bool filter_reshape(struct filter *filter);
// Warns if no row is left and no step has said why.
void filter_explain_emptiness(struct filter *filter);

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

void filter_set_rows(struct subset *subset, struct row_list list);
// Leaves the rows for which `keep` is true, and returns them to be changed.
struct row *filter_keep_rows(struct subset *subset, const bool *keep);
