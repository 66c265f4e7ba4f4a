// Which function to name a stretch by.
#pragma once

#include "analysis/timeline/evidence.h"

struct culprit {
    function_id function; // 0 if the stretch has no samples
    double share;         // of the stretch's weight
    double excess;        // over its share of the rest
    bool is_waiting;
};

// A stretch to compare others with, and each track's sums over it.
struct backdrop {
    const struct evidence *evidence;
    struct stretch bins;
    double *drawn, *running;
};

struct backdrop backdrop_make(const struct evidence *evidence, struct stretch bins);
void backdrop_free(struct backdrop *backdrop);

// The function whose share in the stretch most exceeds that in the rest of the backdrop, which must
// hold the stretch.
struct culprit culprit_find(const struct profile *profile, const struct backdrop *backdrop,
                            struct stretch stretch);
