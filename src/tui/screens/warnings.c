// The reasons to doubt the figures.
#include "tui/list.h"

enum { INDENT = 2, MARGINS = 2 };

struct page_line {
    const char *text;
    bool is_title;
};

struct page {
    VECTOR(struct page_line) lines;
    struct arena text;
};

static void release(void *state) {
    struct page *page = state;
    vector_free(&page->lines);
    arena_free(&page->text);
}

static void add_wrapped(struct screen *screen, const char *message) {
    struct page *page = screen->state;
    size_t width = screen->explorer->body.width;
    size_t room = width - MIN(width, INDENT + MARGINS);
    for (struct text rest = text_of(message); rest.len;) {
        struct text line = canvas_wrap(&screen->explorer->canvas, &rest, room, true);
        VECTOR_PUSH(&page->lines, (struct page_line){arena_copy(&page->text, line), false});
    }
}

static void build(struct screen *screen) {
    struct page *page = screen->state;
    const struct warnings *warnings = &screen->explorer->figures->query.warnings;
    release(page);
    *page = (struct page){0};
    VECTOR_EACH (warning, &warnings->list) {
        VECTOR_PUSH(&page->lines, (struct page_line){"", false});
        VECTOR_PUSH(&page->lines, (struct page_line){warning->code, true});
        add_wrapped(screen, warning->message);
    }
    if (!warnings->list.len) {
        VECTOR_PUSH(&page->lines, (struct page_line){"", false});
        add_wrapped(screen, "There are no warnings.");
    }
    screen->row_count = page->lines.len;
    screen->cursor = 0;
}

static const char *row_text(struct screen *screen, size_t row) {
    const struct page *page = screen->state;
    return page->lines.items[row].text;
}

static void draw_row(struct screen *screen, size_t row, struct pen *pen) {
    const struct page *page = screen->state;
    const struct page_line *line = &page->lines.items[row];
    if (line->is_title) {
        pen_string(pen, STYLE_WARM, line->text);
        return;
    }
    pen_space(pen, STYLE_PLAIN, INDENT);
    list_name(screen, pen, line->text, NULL);
}

static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    (void)options;
    (void)screen;
    command->command = "summary";
}

const struct screen_ops warnings_screen = {
    .title = "Warnings",
    .hints = "↑↓ scroll,Esc back,q quit",
    .state_size = sizeof(struct page),
    .is_text = true,
    .build = build,
    .release = release,
    .spell = spell,
    .draw_row = draw_row,
    .row_text = row_text,
};
