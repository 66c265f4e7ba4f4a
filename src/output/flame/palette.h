// The colours of frames. All are light enough for dark text, and depend on a name alone, so that
// a crate looks the same in every graph.
#pragma once

#include "output/flame/frames.h"

enum { COLOR_NEUTRAL = 0xD5D9DF };

color palette_group(const char *name);
// For a function of no known group.
color palette_name(const char *name);

enum flame_tone {
    FLAME_SLOWER,
    FLAME_SLOWER_PART,
    FLAME_SAME,
    FLAME_FASTER_PART,
    FLAME_FASTER,
    FLAME_TONE_COUNT
};

struct tone_style {
    const char *key, *name, *name_for_amounts;
    color color;
};

extern const struct tone_style tone_styles[FLAME_TONE_COUNT];
const char *palette_tone_name(const struct flame *flame, size_t tone);

// A frame is coloured only if its function changed beyond noise, and this path moved the same way.
enum flame_tone palette_tone(const struct flame *flame, const struct flame_frame *frame);
