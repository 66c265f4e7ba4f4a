// The result of `info`, in each output format.
#pragma once

#include "engine/info.h"
#include "output/results/rendering.h"

void info_render(const struct info_result *result, struct rendering *to);
