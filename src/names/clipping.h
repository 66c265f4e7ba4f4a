// Fitting names into a column so that they still differ, and knowing them again afterwards.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

struct clipped_name {
    struct text whole; // with its control characters escaped
    size_t columns;
    struct text shown; // the result
};

// A name that is too wide loses its middle. Where different names would then look alike, they show
// the place where they differ, or else end in a checksum. The results are in `text`, or borrowed.
void clip_names(struct clipped_name *names, size_t count, struct arena *text);

// Whether `shown` has an ellipsis, and may be what is left of `whole`.
bool clipped_name_matches(struct text shown, struct text whole);
