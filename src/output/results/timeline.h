// The result of `timeline`.
#pragma once

#include "engine/timeline.h"
#include "output/results/rendering.h"

void timeline_render(const struct timeline_result *result, struct rendering *to);

// For timeline.c.
void timeline_write_json(const struct timeline_result *result, struct rendering *to);

// "one core", "waiting" or "no samples"; NULL for an ordinary episode.
const char *episode_remark(const struct episode *episode);
