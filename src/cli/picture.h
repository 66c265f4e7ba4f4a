// Writing a flame graph where -o says: what `flame` and `diff` share.
#pragma once

#include "cli/bridge.h"
#include "output/flame/svg.h"

enum picture_kind { PICTURE_NONE = -1, PICTURE_SVG, PICTURE_HTML };

struct picture_settings {
    enum picture_kind kind;
    const char *title; // NULL for the default
    bool invert;
    struct svg_options svg;
    size_t max_frames;
};

#define PICTURE_DEFAULTS                                                                           \
    {                                                                                              \
        .kind = PICTURE_NONE,                                                                      \
        .svg = {.width = 1200, .limits = {.min_percent = 0.05, .max_depth = 300}},                 \
        .max_frames = 1500000                                                                      \
    }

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

// By the ending of the path, which may be NULL.
enum picture_kind picture_kind_of(const char *path);

// Checks the settings and opens the output. Call it first, so that a slip does not cost a load.
struct sink *picture_open(const struct invocation *invocation,
                          const struct picture_settings *settings);

// Both commit `out`, print the warnings, and set the invocation's error.
bool picture_write_query(struct query *query, const struct picture_settings *settings,
                         struct sink *out);
// The comparison must be by function, and have kept its runs.
bool picture_write_comparison(const struct invocation *invocation,
                              const struct comparison *comparison,
                              const struct picture_settings *settings, struct sink *out);
