// The options of a flame graph, which `flame` and `diff` share.
#pragma once

#include "cli/delivery.h"
#include "output/results/picture.h"

// Rows of an option table, for picture_settings that stand at `base` in a command's settings.
// clang-format off
#define PICTURE_AT(base, member) (base) + offsetof(struct picture_settings, member)
#define PICTURE_OPTIONS(base)                                                                      \
    {"invert", 0, OPTION_FLAG, PICTURE_AT(base, invert), NULL,                                     \
     "SVG, HTML: start from where the weight is spent, with callers below"},                       \
    {"title", 0, OPTION_TEXT, PICTURE_AT(base, title), "TEXT", "SVG, HTML: the heading"},          \
    {"width", 0, OPTION_COUNT, PICTURE_AT(base, svg.width), "N",                                   \
     "SVG: the width in pixels (default 1200)"},                                                   \
    {"min-pct", 0, OPTION_NUMBER, PICTURE_AT(base, svg.limits.min_percent), "P",                   \
     "SVG: leave out frames with a smaller share (default 0.05)"},                                 \
    {"depth", 0, OPTION_COUNT, PICTURE_AT(base, svg.limits.max_depth), "N",                        \
     "SVG: leave out deeper frames (default 300; 0 keeps all)"},                                   \
    {"max-frames", 0, OPTION_COUNT, PICTURE_AT(base, max_frames), "N",                             \
     "HTML: prune the lightest frames beyond this many (default 1500000; 0 keeps all)"}
// clang-format on

// Checks the settings and opens the output. Call it first, so that a mistake does not cost a load.
static inline bool picture_open(struct rendering *to, const struct invocation *invocation,
                                const struct picture_settings *settings) {
    return picture_check(settings, invocation->err) && delivery_open(to, invocation);
}
