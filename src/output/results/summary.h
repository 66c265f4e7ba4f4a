// The result of `summary`, in each output format.
#pragma once

#include "engine/summary/summary.h"
#include "output/results/rendering.h"

enum { SUMMARY_FUNCTION_ROWS = 12 }; // by default

// Text is shortened until it takes at most 50 lines in the style `screen`. NULL shortens nothing.
void summary_render(const struct summary_result *summary, const struct text_style *screen,
                    struct rendering *to);

// With the keys that `more` adds, which may be NULL.
typedef void json_extension(struct json_writer *json, const void *context);
void summary_render_json(const struct summary_result *summary, json_extension *more,
                         const void *context, struct rendering *to);
