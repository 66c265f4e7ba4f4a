// The hottest call paths, in each output format.
#pragma once

#include "analysis/paths.h"
#include "output/results/rendering.h"

// Writes the array "stacks".
void json_put_paths(struct json_writer *json, const struct subset *subset,
                    const struct paths *paths);
