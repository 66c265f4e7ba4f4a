// Short stretches in which one function has far more than its usual share.
#pragma once

#include "analysis/timeline/evidence.h"

// Appends those of one phase, in order and without overlap.
void spikes_find(const struct evidence *evidence, struct stretch phase, stretches *spikes);
