// The result of `calls`, in each output format.
#pragma once

#include "engine/calls.h"
#include "output/results/rendering.h"

void calls_render(const struct calls_result *result, struct rendering *to);
