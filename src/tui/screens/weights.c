// Choosing among the weights that the file has.
#include "tui/choices.h"
#include "tui/list.h"

static const struct profile *profile_of(const struct screen *screen) {
    return screen->explorer->figures->profile;
}

static bool is_in_force(const struct screen *screen, size_t row) {
    return profile_of(screen)->offered.items[row].name ==
           screen->explorer->figures->subset->weight->name;
}

static void build(struct screen *screen) {
    screen->row_count = profile_of(screen)->offered.len;
    screen->cursor = 0;
    for (size_t row = screen->row_count; row-- > 0;)
        screen->cursor = is_in_force(screen, row) ? row : screen->cursor;
}

static const char *row_text(struct screen *screen, size_t row) {
    return profile_string(profile_of(screen), profile_of(screen)->offered.items[row].name);
}

static bool act(struct screen *screen, enum action action) {
    if (action != ACTION_OPEN && action != ACTION_TOGGLE)
        return false;
    if (is_in_force(screen, screen->cursor) ||
        choices_set_weight(screen->explorer, row_text(screen, screen->cursor)))
        explorer_go_back(screen->explorer);
    return true;
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    (void)screen;
    pen_string(pen, STYLE_STRONG, "   Weight");
}

static void draw_row(struct screen *screen, size_t row, struct pen *pen) {
    pen_string(pen, STYLE_ACCENT, is_in_force(screen, row) ? " ✓ " : "   ");
    list_name(screen, pen, row_text(screen, row), NULL);
    pen_printf(pen, STYLE_FAINT, " (%s)", unit_name(profile_of(screen)->offered.items[row].unit));
}

const struct screen_ops weights_screen = {
    .title = "Weights",
    .hints = "Enter choose,Esc back",
    .build = build,
    .act = act,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_text = row_text,
};
