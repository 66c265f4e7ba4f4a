// The result of `compare`, in each output format.
#pragma once

#include "engine/compare.h"
#include "output/results/picture.h"

void compare_render(const struct compare_result *result, struct rendering *to);
// The comparison's flame graph. The figures of the runs become asides.
void compare_render_picture(const struct compare_result *result,
                            const struct picture_settings *settings, struct rendering *to);
