// A flame graph as a picture without scripts.
#pragma once

#include "io/sink.h"
#include "output/flame/frames.h"

enum { SVG_WIDTH_MIN = 300, SVG_WIDTH_MAX = 100000 };

struct svg_options {
    size_t width; // in pixels
    struct flame_limits limits;
};

void flame_write_svg(const struct flame *flame, struct svg_options options, struct sink *out);
