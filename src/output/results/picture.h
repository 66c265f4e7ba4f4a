// A query or a comparison as a flame graph, under lines that say what it shows.
#pragma once

#include "engine/comparison.h"
#include "output/flame/svg.h"
#include "output/results/rendering.h"

enum picture_kind { PICTURE_NONE = -1, PICTURE_SVG, PICTURE_HTML };

struct picture_settings {
    enum picture_kind kind;
    const char *title; // NULL for the default
    bool invert;
    struct svg_options svg;
    size_t max_frames;
    struct page_question page; // only `flame` has options for it
};

#define PICTURE_DEFAULTS                                                                           \
    {                                                                                              \
        .kind = PICTURE_NONE,                                                                      \
        .svg = {.width = 1200, .limits = {.min_percent = 0.05, .max_depth = 300}},                 \
        .max_frames = 1500000                                                                      \
    }

// By the ending of the path, which may be NULL.
enum picture_kind picture_kind_of(const char *path);

bool picture_check(const struct picture_settings *settings, struct error *err);

// All ignore the rendering's format and style. The warnings are drawn, and also become asides.
void picture_render_svg(const struct query *query, const struct picture_settings *settings,
                        struct rendering *to);
void picture_render_page(const struct page_result *page, const struct picture_settings *settings,
                         struct rendering *to);
// The comparison must be by function, and have kept its runs.
void picture_render_comparison(const struct comparison *comparison,
                               const struct picture_settings *settings, struct rendering *to);
