// How much a sample tells of its own weight.
#pragma once

#include "model/rows.h"

#include <math.h>

// The number of equal samples that one stands for, which sets its sampling error. A wait that was
// timed from start to end is no single draw: it is known as well as if it had been sampled
// throughout, at the usual thousand a second.
static inline double sample_evidence(enum cpu_state state, double weight, double duration,
                                     double count) {
    return state == CPU_WAITING && duration == weight ? fmax(fabs(count), weight / 1e6) : count;
}
