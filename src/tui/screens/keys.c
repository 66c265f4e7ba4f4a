// The keys, from the table that gives them their meaning, in as many columns as fit.
#include "tui/state.h"

enum { KEY_WIDTH = 11, COLUMN_WIDTH = 39 };

struct key_line {
    const char *keys; // NULL in a heading
    const char *text;
};

struct keys {
    VECTOR(struct key_line) lines;
};

static void release(void *state) {
    vector_free(&((struct keys *)state)->lines);
}

// The lines of the column that starts at this binding: whole groups, until it has `least`.
static size_t measure_column(size_t *first, size_t least) {
    size_t lines = 0;
    for (; *first < binding_count && (lines < least || !bindings[*first].heading); ++*first)
        lines += bindings[*first].heading ? 3 : 1;
    return lines - 1; // no blank line comes before the first heading
}

static void build(struct screen *screen) {
    struct keys *keys = screen->state;
    size_t columns = MAX(1, (screen->explorer->body.width - 1) / COLUMN_WIDTH);
    size_t least = (binding_count + columns - 1) / columns;
    screen->row_count = screen->cursor = keys->lines.len = 0;
    for (size_t first = 0; first < binding_count;) {
        size_t lines = measure_column(&first, least);
        screen->row_count = MAX(screen->row_count, lines);
    }
    for (size_t first = 0, end = 0; first < binding_count;) {
        size_t top = keys->lines.len;
        for (measure_column(&end, least); first < end; first++) {
            const struct binding *binding = &bindings[first];
            if (binding->heading) {
                VECTOR_EXTEND(&keys->lines, keys->lines.len + (keys->lines.len > top));
                VECTOR_PUSH(&keys->lines, (struct key_line){NULL, binding->heading});
            }
            VECTOR_PUSH(&keys->lines, (struct key_line){binding->spelled, binding->help});
        }
        VECTOR_EXTEND(&keys->lines, top + screen->row_count);
    }
}

static void draw_row(struct screen *screen, size_t row, struct pen *pen) {
    const struct keys *keys = screen->state;
    for (size_t at = row; at < keys->lines.len; at += screen->row_count) {
        const struct key_line *line = &keys->lines.items[at];
        size_t start = pen->column;
        if (line->keys) {
            pen_string(pen, STYLE_ACCENT, line->keys);
            pen_space(pen, STYLE_PLAIN, KEY_WIDTH - 1 - (pen->column - start));
        }
        if (line->text)
            pen_string(pen, line->keys ? STYLE_PLAIN : STYLE_STRONG, line->text);
        pen_space(pen, STYLE_PLAIN, COLUMN_WIDTH - MIN(COLUMN_WIDTH, pen->column - start));
    }
}

const struct screen_ops keys_screen = {
    .title = "Keys",
    .hints = "↑↓ scroll,Esc back",
    .state_size = sizeof(struct keys),
    .is_text = true,
    .build = build,
    .release = release,
    .draw_row = draw_row,
};
