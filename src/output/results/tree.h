// The result of `tree`, in each output format.
#pragma once

#include "engine/tree.h"
#include "output/results/rendering.h"

void tree_render(const struct tree_result *result, struct rendering *to);
