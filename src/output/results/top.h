// The result of `top`, in each output format.
#pragma once

#include "engine/top.h"
#include "output/results/rendering.h"

void top_render(const struct top_result *result, struct rendering *to);
