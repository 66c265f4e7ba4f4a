// The result of `summary`, in each output format.
#pragma once

#include "engine/summary.h"
#include "output/results/rendering.h"

// Text is shortened until it takes at most 50 lines in the style `screen`. NULL shortens nothing.
void summary_render(const struct summary_result *summary, const struct text_style *screen,
                    struct rendering *to);
