// Cutting a recording where its mix of functions changes for good.
#pragma once

#include "analysis/timeline/evidence.h"

// Stretches in order, which together are the whole grid. The caller frees them.
stretches phases_by_mix(const struct evidence *evidence);
