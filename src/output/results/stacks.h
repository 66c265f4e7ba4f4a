// The result of `stacks`, in each output format.
#pragma once

#include "engine/stacks.h"
#include "output/results/rendering.h"

// Text and Markdown show `depth` lines of each stack; 0 is all.
void stacks_render(const struct stacks_result *result, size_t depth, struct rendering *to);

// Writes the array "stacks".
void json_put_paths(struct json_writer *json, const struct subset *subset,
                    const struct paths *paths);
