// A function's source, with the weight of each line.
#include "analysis/annotate/annotation.h"
#include "base/utf8.h"
#include "tui/list.h"
#include "tui/search.h"

enum { CONTEXT_LINES = 20, NUMBER_WIDTH = 6, SHIFT_COLUMNS = 8, MARGINS = 2, CODE_ROOM = 48 };

struct source_row {
    const struct annotated_line *line; // NULL in a row of text
    const char *text;
    enum style style;
};

struct listing {
    struct annotation annotation;
    VECTOR(struct source_row) rows;
    struct arena text;
    size_t hottest_row;
    size_t shift; // columns of source scrolled out to the left
};

static void release(void *state) {
    struct listing *listing = state;
    annotation_free(&listing->annotation);
    vector_free(&listing->rows);
    arena_free(&listing->text);
}

static void add_text(struct listing *listing, enum style style, struct text text) {
    VECTOR_PUSH(&listing->rows, (struct source_row){NULL, arena_copy(&listing->text, text), style});
}

static void add_warnings(struct screen *screen) {
    struct listing *listing = screen->state;
    size_t width = screen->explorer->body.width;
    VECTOR_EACH (warning, &listing->annotation.warnings.list) {
        for (struct text rest = text_of(warning->message); rest.len;)
            add_text(
                listing, STYLE_WARM,
                canvas_wrap(&screen->explorer->canvas, &rest, width - MIN(width, MARGINS), true));
    }
}

static void add_lines(struct listing *listing) {
    const char *file = "";
    LOCAL_BUFFER(shown);
    VECTOR_EACH (line, &listing->annotation.lines) {
        if (line->line && strcmp(line->file, file) != 0)
            add_text(listing, STYLE_ACCENT,
                     text_of(line->source->path && !line->source->is_in_map ? line->source->path
                                                                            : line->file));
        else if (line->follows_gap && line->text.data)
            add_text(listing, STYLE_FAINT, text_of("…"));
        file = line->file;
        buffer_truncate(&shown, 0);
        if (line->text.data)
            source_line_display(&shown, line->text);
        buffer_add_string(&shown, line->line ? "" : "(no line)");
        listing->hottest_row = line->is_hottest ? listing->rows.len : listing->hottest_row;
        VECTOR_PUSH(&listing->rows,
                    (struct source_row){line, arena_copy(&listing->text, buffer_text(&shown)),
                                        line->total != 0 ? STYLE_PLAIN : STYLE_FAINT});
    }
}

static void build(struct screen *screen) {
    struct listing *listing = screen->state;
    struct explorer *explorer = screen->explorer;
    function_id function = figures_find(explorer->figures, explorer->subject);
    release(listing);
    *listing = (struct listing){0};
    screen->row_count = 0;
    if (!function)
        return;
    struct annotation_options options = {
        .source_paths = &explorer_request(explorer)->symbols.source_paths,
        .source_maps = explorer->figures->query.session->naming->source_maps,
        .context = CONTEXT_LINES};
    listing->annotation = annotation_compute(explorer->figures->subset, function, &options);
    add_warnings(screen);
    add_lines(listing);
    screen->bookmark.row = screen->bookmark.path.len ? screen->bookmark.row : listing->hottest_row;
    list_set_rows(screen, listing->rows.len);
    list_center(screen);
}

static bool act(struct screen *screen, enum action action) {
    struct listing *listing = screen->state;
    if (action == ACTION_RIGHT)
        listing->shift += SHIFT_COLUMNS;
    else if (action == ACTION_LEFT && listing->shift)
        listing->shift -= SHIFT_COLUMNS;
    else if (action == ACTION_LEFT)
        explorer_go_back(screen->explorer);
    else if (action == ACTION_HOT_PATH)
        screen->cursor = listing->hottest_row;
    else if (action == ACTION_OPEN)
        explorer_show(screen->explorer, SCREEN_CALLS);
    else
        return false;
    return true;
}

static function_id row_function(struct screen *screen, size_t row) {
    (void)row;
    const struct listing *listing = screen->state;
    return listing->annotation.function;
}

static const char *row_text(struct screen *screen, size_t row) {
    const struct listing *listing = screen->state;
    return listing->rows.items[row].text;
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    list_weight_heading(screen, pen, "Self", false);
    list_weight_heading(screen, pen, "Total", false);
    pen_cell(pen, STYLE_STRONG, "Line", NUMBER_WIDTH);
    pen_space(pen, STYLE_PLAIN, 3);
    pen_name(pen, STYLE_STRONG, figures_label(screen->explorer->figures, row_function(screen, 0)));
}

static void draw_row(struct screen *screen, size_t at, struct pen *pen) {
    const struct listing *listing = screen->state;
    const struct source_row *row = &listing->rows.items[at];
    if (!row->line) {
        pen_name(pen, row->style, row->text);
        return;
    }
    list_weight(screen, pen, row->line->self);
    list_weight(screen, pen, row->line->total);
    if (row->line->line)
        pen_printf(pen, STYLE_FAINT, "%*u", NUMBER_WIDTH, row->line->line);
    else
        pen_space(pen, STYLE_PLAIN, NUMBER_WIDTH);
    pen_string(pen, STYLE_FAINT, " │ ");
    struct text text = text_of(row->text);
    pen_text(pen, search_matches(screen->explorer, row->text) ? STYLE_MATCH : row->style,
             text_after(text, utf8_head(text, listing->shift).len));
}

static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    (void)options;
    function_id function = row_function(screen, 0);
    if (!function)
        return;
    command->command = "annotate";
    command->function = figures_label(screen->explorer->figures, function);
}

const struct screen_ops source_screen = {
    .title = "Source",
    .hints = "e hottest line,←→ scroll,c calls,Esc back,/ search,u undo,q quit",
    .state_size = sizeof(struct listing),
    .extra_room = CODE_ROOM,
    .has_subject = true,
    .build = build,
    .release = release,
    .act = act,
    .spell = spell,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_function = row_function,
    .row_text = row_text,
};
