// Drawing on the terminal. All text is escaped here, so nothing that is drawn can steer it. Where
// the locale is not UTF-8, symbols are replaced by ASCII and other characters are spelled out.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

enum { FLAME_HUES = 8, FLAME_SHADES = 3 };

enum style {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_STRONG,
    STYLE_ACCENT,
    STYLE_WARM,
    STYLE_HOT,
    STYLE_MATCH,
    STYLE_BANNER,
    STYLE_SELECTED,
    STYLE_FLAME_OUTSIDE,
    STYLE_FLAME_MATCH,
    STYLE_FLAME, // the first of FLAME_HUES * FLAME_SHADES; hue 0 is the kernel's
    STYLE_COUNT = STYLE_FLAME + FLAME_HUES * FLAME_SHADES,
};

struct canvas {
    bool unicode;
    // The rest is private.
    struct look {
        uint32_t attributes;
        short pair;
    } looks[STYLE_COUNT];
    struct buffer escaped;
    u32_vector characters;
};

// Writes along one row, and never past `end`.
struct pen {
    struct canvas *canvas;
    size_t row, column, end;
    bool selected; // draws everything as STYLE_SELECTED
};

// Takes a zeroed canvas, once the terminal is entered.
void canvas_init(struct canvas *canvas);
void canvas_free(struct canvas *canvas);

size_t canvas_width(void);
size_t canvas_height(void);
void canvas_erase(void);
void canvas_show(void);
// The next canvas_show sends the whole screen, and not just what changed.
void canvas_distrust(void);

size_t canvas_measure(struct canvas *canvas, struct text text);
// Takes what fits on a row off `rest`: at least one character, and whole words if `by_words`.
struct text canvas_wrap(struct canvas *canvas, struct text *rest, size_t width, bool by_words);

static inline struct pen pen_at(struct canvas *canvas, size_t row) {
    return (struct pen){.canvas = canvas, .row = row, .end = canvas_width()};
}

static inline size_t pen_room(const struct pen *pen) {
    return pen->end - pen->column;
}

// Text that does not fit loses its end.
void pen_text(struct pen *pen, enum style style, struct text text);
void pen_string(struct pen *pen, enum style style, const char *string);
void pen_printf(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
// A name that does not fit loses its middle.
void pen_name(struct pen *pen, enum style style, const char *name);

// Aligned to the right of `width` columns. A longer string is not cut.
void pen_cell(struct pen *pen, enum style style, const char *string, size_t width);
// At the end of the row, if it fits there whole.
void pen_trail(struct pen *pen, enum style style, const char *string);
void pen_space(struct pen *pen, enum style style, size_t columns);
void pen_bar(struct pen *pen, double percent, size_t width);
