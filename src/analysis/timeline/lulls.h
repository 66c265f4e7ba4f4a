// Stretches in which nothing ran, or one thread ran alone, whatever the mix of functions was.
#pragma once

#include "analysis/timeline/evidence.h"

// Cuts the phases further, so that each long lull is one of its own.
void lulls_cut_out(const struct evidence *evidence, stretches *phases);
