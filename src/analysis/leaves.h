// Named groups of functions by self and total weight, with the direct callers of the heaviest.
#pragma once

#include "select/subset.h"

struct leaf_share {
    string_id group; // among callers, 0 is none: the stack begins with the leaf
    double weight;
};

typedef VECTOR(struct leaf_share) leaf_shares;

// Each list is heaviest first, then by name, and also has groups whose samples weigh nothing.
struct leaves {
    leaf_shares by_self, by_total;
    VECTOR(leaf_shares) callers; // of the first of `by_self`, in the samples that end in each
};

// `group_of` gives each function's group, as an id in `names`.
struct leaves leaves_compute(const struct subset *subset, const struct string_pool *names,
                             const string_id *group_of, size_t with_callers);
void leaves_free(struct leaves *leaves);
