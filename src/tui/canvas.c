#include "tui/canvas.h"

#include "base/escape.h"
#include "base/utf8.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

enum { OWN = -1, RICH_COLORS = 256 }; // OWN is the terminal's default colour

struct paint {
    attr_t colorless, colored;
    short basic[2], rich[2]; // foreground and background
};

// Text on the terminal's own background uses its own palette, to suit light and dark alike.
static const struct paint paints[STYLE_FLAME] = {
    [STYLE_PLAIN] = {A_NORMAL, A_NORMAL, {OWN, OWN}, {OWN, OWN}},
    [STYLE_FAINT] = {A_NORMAL, A_NORMAL, {OWN, OWN}, {244, OWN}},
    [STYLE_STRONG] = {A_BOLD, A_BOLD, {OWN, OWN}, {OWN, OWN}},
    [STYLE_ACCENT] = {A_BOLD, A_NORMAL, {COLOR_CYAN, OWN}, {COLOR_CYAN, OWN}},
    [STYLE_WARM] = {A_NORMAL, A_NORMAL, {COLOR_YELLOW, OWN}, {172, OWN}},
    [STYLE_HOT] = {A_BOLD, A_BOLD, {COLOR_RED, OWN}, {203, OWN}},
    [STYLE_MATCH] = {A_UNDERLINE, A_BOLD | A_UNDERLINE, {COLOR_MAGENTA, OWN}, {170, OWN}},
    [STYLE_BANNER] = {A_NORMAL, A_NORMAL, {COLOR_BLACK, COLOR_WHITE}, {252, 238}},
    [STYLE_SELECTED] = {A_REVERSE, A_BOLD, {COLOR_WHITE, COLOR_BLUE}, {231, 25}},
    [STYLE_FLAME_OUTSIDE] = {A_NORMAL, A_NORMAL, {COLOR_BLACK, COLOR_WHITE}, {250, 240}},
    [STYLE_FLAME_MATCH] = {A_BOLD | A_UNDERLINE, A_BOLD, {COLOR_WHITE, COLOR_MAGENTA}, {231, 127}},
};

static struct paint paint_of(size_t style) {
    static const short basic[FLAME_HUES] = {COLOR_CYAN,   COLOR_YELLOW, COLOR_RED,    COLOR_GREEN,
                                            COLOR_YELLOW, COLOR_RED,    COLOR_YELLOW, COLOR_GREEN};
    static const short rich[FLAME_HUES][FLAME_SHADES] = {
        {110, 117, 153}, {214, 215, 208}, {209, 210, 216}, {149, 150, 114},
        {220, 221, 222}, {174, 181, 217}, {179, 180, 173}, {185, 186, 143}};
    if (style < STYLE_FLAME)
        return paints[style];
    size_t hue = (style - STYLE_FLAME) / FLAME_SHADES, shade = (style - STYLE_FLAME) % FLAME_SHADES;
    return (struct paint){A_NORMAL, A_NORMAL, {COLOR_BLACK, basic[hue]}, {16, rich[hue][shade]}};
}

void canvas_init(struct canvas *canvas) {
    const char *no_color = getenv("NO_COLOR");
    bool colored = !(no_color && *no_color) && has_colors() && start_color() == OK &&
                   use_default_colors() == OK && COLOR_PAIRS > STYLE_COUNT;
    canvas->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    for (size_t style = STYLE_PLAIN + 1; style < STYLE_COUNT; style++) {
        struct paint paint = paint_of(style);
        const short *colors = COLORS >= RICH_COLORS ? paint.rich : paint.basic;
        canvas->looks[style] = (struct look){paint.colorless, 0};
        if (colored && init_pair((short)style, colors[0], colors[1]) == OK)
            canvas->looks[style] = (struct look){paint.colored, (short)style};
    }
}

void canvas_free(struct canvas *canvas) {
    buffer_free(&canvas->escaped);
    vector_free(&canvas->characters);
}

size_t canvas_width(void) {
    return (size_t)MAX(COLS, 1);
}

size_t canvas_height(void) {
    return (size_t)MAX(LINES, 1);
}

void canvas_erase(void) {
    erase();
}

void canvas_show(void) {
    refresh();
}

void canvas_distrust(void) {
    clearok(curscr, true);
}

// The ASCII character that replaces a symbol, or 0.
static uint32_t ascii_for(uint32_t code) {
    static const wchar_t symbols[] = L"…µ·›▸▾↳━╸▏│✓↑↓←→▁▂▃▄▅▆▇█";
    static const char plain[] = "~u|>+->=-||*^v<>__--==##";
    const wchar_t *found = wcschr(symbols, (wchar_t)code);
    return found ? (uint32_t)plain[found - symbols] : 0;
}

static size_t width_of(uint32_t code) {
    return code < 0x80 ? 1 : (size_t)wcwidth((wchar_t)code);
}

// Fills the canvas's characters with ones that this terminal can show, and returns their width.
static size_t prepare(struct canvas *canvas, struct text text) {
    buffer_truncate(&canvas->escaped, 0);
    escape_controls(&canvas->escaped, text);
    canvas->characters.len = 0;
    size_t width = 0;
    for (struct text rest = buffer_text(&canvas->escaped); rest.len;) {
        uint32_t code = utf8_take(&rest);
        bool showable = code < 0x80 || (canvas->unicode && wcwidth((wchar_t)code) >= 0);
        uint32_t shown = showable ? code : ascii_for(code);
        if (shown) {
            VECTOR_PUSH(&canvas->characters, shown);
            width += width_of(shown);
            continue;
        }
        char spelled[sizeof "\\U00000000"];
        snprintf(spelled, sizeof spelled, code > UINT16_MAX ? "\\U%08x" : "\\u%04x", code);
        for (const char *at = spelled; *at; at++, width++)
            VECTOR_PUSH(&canvas->characters, (uint32_t)*at);
    }
    return width;
}

size_t canvas_measure(struct canvas *canvas, struct text text) {
    return prepare(canvas, text);
}

struct text canvas_wrap(struct canvas *canvas, struct text *rest, size_t width, bool by_words) {
    size_t len = 0, used = 0, after_space = 0;
    while (len < rest->len) {
        struct text after = text_after(*rest, len);
        bool is_space = utf8_take(&after) == ' ';
        used += prepare(canvas, text_between(rest->data + len, after.data));
        if (used > width && len) {
            len = by_words && after_space ? after_space : len;
            break;
        }
        len = rest->len - after.len;
        after_space = is_space ? len : after_space;
    }
    struct text taken = text_head(*rest, len);
    *rest = text_after(*rest, len);
    return taken;
}

static void use_style(const struct pen *pen, enum style style) {
    struct look look = pen->canvas->looks[pen->selected ? STYLE_SELECTED : style];
    attr_set(look.attributes, look.pair, NULL);
    move((int)pen->row, (int)pen->column);
}

// Draws the prepared characters from `first` on, as far as they fit in `room`.
static void put(struct pen *pen, enum style style, size_t first, size_t room) {
    const u32_vector *characters = &pen->canvas->characters;
    use_style(pen, style);
    for (size_t i = first; i < characters->len && width_of(characters->items[i]) <= room; i++) {
        wchar_t character = (wchar_t)characters->items[i];
        size_t width = width_of(characters->items[i]);
        addnwstr(&character, 1);
        pen->column += width;
        room -= width;
    }
}

static void put_ellipsis(struct pen *pen, enum style style) {
    use_style(pen, style);
    addnwstr(pen->canvas->unicode ? L"…" : L"~", 1);
    pen->column++;
}

void pen_text(struct pen *pen, enum style style, struct text text) {
    if (!pen_room(pen))
        return;
    bool fits = prepare(pen->canvas, text) <= pen_room(pen);
    put(pen, style, 0, pen_room(pen) - !fits);
    if (!fits)
        put_ellipsis(pen, style);
}

void pen_string(struct pen *pen, enum style style, const char *string) {
    pen_text(pen, style, text_of(string));
}

void pen_printf(struct pen *pen, enum style style, const char *format, ...) {
    LOCAL_BUFFER(text);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    pen_text(pen, style, buffer_text(&text));
}

void pen_name(struct pen *pen, enum style style, const char *name) {
    size_t width = prepare(pen->canvas, text_of(name)), first = 0;
    if (!pen_room(pen))
        return;
    if (width > pen_room(pen)) {
        put(pen, style, 0, (pen_room(pen) - 1) / 3); // the end of a name tells the most
        put_ellipsis(pen, style);
    }
    while (width > pen_room(pen))
        width -= width_of(pen->canvas->characters.items[first++]);
    put(pen, style, first, pen_room(pen));
}

void pen_space(struct pen *pen, enum style style, size_t columns) {
    use_style(pen, style);
    for (; columns && pen_room(pen); columns--, pen->column++)
        addch(' ');
}

void pen_cell(struct pen *pen, enum style style, const char *string, size_t width) {
    size_t needed = prepare(pen->canvas, text_of(string));
    pen_space(pen, STYLE_PLAIN, width - MIN(needed, width));
    pen_string(pen, style, string);
}

void pen_trail(struct pen *pen, enum style style, const char *string) {
    enum { GAP = 2, MARGIN = 1 };
    size_t needed = prepare(pen->canvas, text_of(string)) + MARGIN;
    if (needed + GAP > pen_room(pen))
        return;
    pen_space(pen, style, pen_room(pen) - needed);
    pen_string(pen, style, string);
}

void pen_bar(struct pen *pen, double percent, size_t width) {
    static const char *const parts[] = {" ", "╸", "━"};
    size_t halves = (size_t)lround(fmin(fabs(percent), 100) / 100 * (double)(width * 2));
    for (size_t i = 0; i < width; i++, halves -= MIN(halves, 2))
        pen_string(pen, STYLE_WARM, parts[MIN(halves, 2)]);
}
