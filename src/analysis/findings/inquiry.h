// What the inquiries share. Nothing outside this folder uses it.
#pragma once

#include "analysis/findings/findings.h"

struct inquiry {
    const struct findings_input *input;
    struct function_costs costs;
    finding_list found;
};

static inline bool is_difference(const struct subset *subset) {
    return subset->base > 0 || subset->total != subset->magnitude;
}

// Cost kinds, waiting and the collector's pauses.
void inquire_into_costs(struct inquiry *inquiry);
// Serial stretches and spikes.
void inquire_into_times(struct inquiry *inquiry);
