#include "output/flame/palette.h"

#include <math.h>

// A frame with less than this much of its function's change is paler. frames.js has the same rule.
static const double MAJOR_PART = 0.25;

// Orange against blue, which colour-blind readers can tell apart too.
const struct tone_style tone_styles[FLAME_TONE_COUNT] = {
    [FLAME_SLOWER] = {"slower", "slower", "larger", 0xFB8A5C},
    [FLAME_SLOWER_PART] = {"slowerPart", "slower, mostly elsewhere", "larger, mostly elsewhere",
                           0xFDCDB4},
    [FLAME_SAME] = {"same", "no significant change", "no significant change", COLOR_NEUTRAL},
    [FLAME_FASTER_PART] = {"fasterPart", "faster, mostly elsewhere", "smaller, mostly elsewhere",
                           0xB9DBF8},
    [FLAME_FASTER] = {"faster", "faster", "smaller", 0x62AEF0},
};

const char *palette_tone_name(const struct flame *flame, size_t tone) {
    const struct tone_style *style = &tone_styles[tone];
    return flame->diff && flame->diff->of_amounts ? style->name_for_amounts : style->name;
}

// FNV-1a, since colours must not follow the tuning of hash_bytes.
static uint32_t stable_hash(const char *name) {
    uint32_t hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * 16777619U;
    return hash ^ hash >> 16;
}

static color srgb_channel(double linear) {
    return (color)lround(255 * (1.055 * pow(fmin(fmax(linear, 0.01), 1), 1 / 2.4) - 0.055));
}

// In the Oklab space, where equal steps of hue look equal.
static color color_of(double lightness, double chroma, double degrees) {
    double a = chroma * cos(degrees * M_PI / 180), b = chroma * sin(degrees * M_PI / 180);
    double l = pow(lightness + 0.3963 * a + 0.2158 * b, 3);
    double m = pow(lightness - 0.1056 * a - 0.0639 * b, 3);
    double s = pow(lightness - 0.0895 * a - 1.2915 * b, 3);
    return srgb_channel(4.0767 * l - 3.3077 * m + 0.2310 * s) << 16 |
           srgb_channel(-1.2684 * l + 2.6098 * m - 0.3413 * s) << 8 |
           srgb_channel(-0.0042 * l - 0.7034 * m + 1.7076 * s);
}

color palette_group(const char *name) {
    // What most programs stand on is muted, so that their own code stands out.
    static const struct {
        const char *name;
        color color;
    } foundations[] = {
        {"core", 0xB4C6DC},
        {"std", 0xB2D0CF},
        {"alloc", 0xC6C0DD},
        {"libc.so.6", 0xD6C8B0},
        {"runtime", 0xB4C6DC},
        {"[kernel]", 0xE8BC8A},
        {"[kernel.kallsyms]", 0xE8BC8A},
        {"[other]", COLOR_NEUTRAL},
        {WAITING_NAME, COLOR_NEUTRAL},
    };
    for (size_t i = 0; i < COUNT_OF(foundations); i++)
        if (strcmp(name, foundations[i].name) == 0)
            return foundations[i].color;
    // The hues stop short of magenta, which marks the matches of a search.
    uint32_t hash = stable_hash(name);
    return color_of(0.79 + 0.045 * (hash / 300 % 3), 0.105, 5 + hash % 300);
}

color palette_name(const char *name) {
    static const color warm[] = {0xF6A96B, 0xF8B878, 0xF9C683, 0xF4D06F,
                                 0xF5A07E, 0xF9B8A0, 0xF2BC62, 0xF7DA92};
    return warm[stable_hash(name) % COUNT_OF(warm)];
}

enum flame_tone palette_tone(const struct flame *flame, const struct flame_frame *frame) {
    const struct change *change = flame->functions.items[frame->function].change;
    if (!change || change->estimate.verdict == VERDICT_SAME)
        return FLAME_SAME;
    const double *sides = change->is_total ? frame->total : frame->self;
    double part = flame_difference(sides[SIDE_BEFORE], sides[SIDE_AFTER]) / change->estimate.delta;
    if (!(part > 0))
        return FLAME_SAME;
    if (change->estimate.verdict == VERDICT_SLOWER)
        return part >= MAJOR_PART ? FLAME_SLOWER : FLAME_SLOWER_PART;
    return part >= MAJOR_PART ? FLAME_FASTER : FLAME_FASTER_PART;
}
