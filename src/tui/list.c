#include "tui/list.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "model/numbers.h"
#include "names/clipping.h"
#include "tui/search.h"

#include <math.h>

enum {
    WEIGHT_WIDTH = 11,
    TIME_WIDTH = 9,
    SMALL_COUNT = 100000,
    SHARE_WIDTH = 8,
    BAR_WIDTH = 10,
    ROOM_FOR_WEIGHTS = 72,
    ROOM_FOR_BARS = 100,
    ROWS_FOR_HEADING = 3,
    WARM_PERCENT = 1,
    HOT_PERCENT = 10,
};

static bool has_heading(const struct screen *screen) {
    return screen->ops->draw_heading && screen->explorer->body.height >= ROWS_FOR_HEADING;
}

size_t list_page(const struct screen *screen) {
    return screen->explorer->body.height - has_heading(screen);
}

static size_t last_scroll(const struct screen *screen) {
    return screen->row_count - MIN(screen->row_count, list_page(screen));
}

bool list_act(struct screen *screen, enum action action) {
    size_t last = screen->ops->is_text ? last_scroll(screen) : MAX(screen->row_count, 1) - 1;
    bool pages = action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN;
    size_t distance = pages ? list_page(screen) : 1;
    if (action == ACTION_UP || action == ACTION_PAGE_UP) {
        screen->cursor -= MIN(screen->cursor, distance);
        screen->scroll -= pages ? MIN(screen->scroll, distance) : 0;
    } else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN) {
        screen->cursor = MIN(screen->cursor + distance, last);
        screen->scroll += pages ? distance : 0;
    } else if (action == ACTION_FIRST || action == ACTION_LAST) {
        screen->cursor = action == ACTION_LAST ? last : 0;
    } else {
        return false;
    }
    return true;
}

void list_center(struct screen *screen) {
    screen->scroll = screen->cursor - MIN(screen->cursor, list_page(screen) / 2);
}

static void scroll_to_cursor(struct screen *screen) {
    size_t page = list_page(screen);
    if (screen->cursor + 1 < screen->scroll || screen->cursor > screen->scroll + page)
        list_center(screen);
    if (screen->ops->is_text || screen->cursor < screen->scroll)
        screen->scroll = screen->cursor;
    if (screen->cursor >= screen->scroll + page)
        screen->scroll = screen->cursor + 1 - page;
    screen->scroll = MIN(screen->scroll, last_scroll(screen));
}

void list_draw(struct screen *screen) {
    struct explorer *explorer = screen->explorer;
    size_t top = explorer->body.top;
    if (has_heading(screen)) {
        struct pen pen = pen_at(&explorer->canvas, top++);
        pen_space(&pen, STYLE_PLAIN, 1);
        screen->ops->draw_heading(screen, &pen);
    }
    scroll_to_cursor(screen);
    size_t end = MIN(screen->row_count, screen->scroll + list_page(screen));
    for (size_t row = screen->scroll; row < end; row++) {
        struct pen pen = pen_at(&explorer->canvas, top++);
        pen.selected = row == screen->cursor && !screen->ops->is_text;
        pen_string(&pen, STYLE_PLAIN, pen.selected ? "›" : " ");
        screen->ops->draw_row(screen, row, &pen);
        pen_space(&pen, STYLE_PLAIN, pen_room(&pen));
    }
}

static const char *row_text(struct screen *screen, size_t row) {
    const struct screen_ops *ops = screen->ops;
    if (ops->row_text)
        return ops->row_text(screen, row);
    return ops->row_function
               ? figures_label(screen->explorer->figures, ops->row_function(screen, row))
               : "";
}

static uint64_t row_key(struct screen *screen, size_t row) {
    const char *text = row_text(screen, row);
    return hash_bytes(text, strlen(text));
}

void list_locate(struct screen *screen, struct bookmark *bookmark) {
    if (screen->cursor < screen->row_count)
        VECTOR_PUSH(&bookmark->path, row_key(screen, screen->cursor));
}

// Rows may share a key, so the search starts from where the row was.
void list_set_rows(struct screen *screen, size_t count) {
    const struct bookmark *bookmark = &screen->bookmark;
    screen->row_count = count;
    screen->cursor = MIN(bookmark->row, MAX(count, 1) - 1);
    for (size_t i = 0; bookmark->path.len && i < count; i++) {
        size_t row = (screen->cursor + i) % count;
        if (row_key(screen, row) == bookmark->path.items[0]) {
            screen->cursor = row;
            return;
        }
    }
}

bool list_find(struct screen *screen, int step) {
    size_t count = screen->row_count;
    for (size_t i = step != 0; i <= count && count; i++) {
        size_t row = (screen->cursor + (step < 0 ? count - i : i)) % count;
        if (search_matches(screen->explorer, row_text(screen, row))) {
            screen->cursor = row;
            return true;
        }
    }
    return false;
}

// With the gap before it; 0 if there is no room for the column.
static size_t weight_width(const struct screen *screen) {
    const struct subset *subset = screen->explorer->figures->subset;
    enum unit unit = subset->weight->unit;
    bool is_small =
        unit == UNIT_SAMPLES && subset->count_is_weight && subset->magnitude < SMALL_COUNT;
    if (screen->explorer->body.width < ROOM_FOR_WEIGHTS + screen->ops->extra_room)
        return 0;
    return is_small ? SHARE_WIDTH : unit == UNIT_NANOSECONDS ? TIME_WIDTH : WEIGHT_WIDTH;
}

void list_weight_heading(const struct screen *screen, struct pen *pen, const char *title,
                         bool sorted) {
    enum style style = sorted ? STYLE_ACCENT : STYLE_STRONG;
    LOCAL_BUFFER(share);
    buffer_printf(&share, "%s%%", title);
    if (weight_width(screen))
        pen_cell(pen, style, title, weight_width(screen));
    pen_cell(pen, style, buffer_string(&share), SHARE_WIDTH);
}

void list_weight(const struct screen *screen, struct pen *pen, double weight) {
    const struct subset *subset = screen->explorer->figures->subset;
    double percent = subset_percent(subset, weight);
    enum style heat = fabs(percent) >= HOT_PERCENT    ? STYLE_HOT
                      : fabs(percent) >= WARM_PERCENT ? STYLE_WARM
                                                      : STYLE_FAINT;
    struct number amount = number_weight(weight, subset->weight->unit);
    if (weight_width(screen)) {
        pen_space(pen, STYLE_PLAIN, 1);
        pen_cell(pen, STYLE_PLAIN, weight == 0 ? "" : amount.text, weight_width(screen) - 1);
    }
    pen_cell(pen, heat, weight == 0 ? "" : number_percent(percent).text, SHARE_WIDTH);
}

void list_bar(struct pen *pen, double percent) {
    if (pen->end < ROOM_FOR_BARS)
        return;
    pen_space(pen, STYLE_PLAIN, 1);
    pen_bar(pen, percent, BAR_WIDTH);
}

// Clips the name so that it differs from the others on the page.
static const char *clip_among_rows(struct screen *screen, const char *name, size_t columns,
                                   struct arena *text) {
    size_t rows = MIN(screen->row_count - screen->scroll, list_page(screen));
    OWNED struct clipped_name *names = NEW_ARRAY(struct clipped_name, rows + 1);
    for (size_t i = 0; i <= rows; i++) {
        LOCAL_BUFFER(escaped);
        escape_controls(&escaped, text_of(i ? row_text(screen, screen->scroll + i - 1) : name));
        names[i] = (struct clipped_name){.whole = text_of(arena_copy(text, buffer_text(&escaped))),
                                         .columns = columns};
    }
    clip_names(names, rows + 1, text);
    return names[0].shown.data;
}

void list_name(struct screen *screen, struct pen *pen, const char *name, const char *note) {
    SCOPED(arena_free) struct arena text = {0};
    bool fits = utf8_width(text_of(name)) <= pen_room(pen);
    pen_name(pen, search_matches(screen->explorer, name) ? STYLE_MATCH : STYLE_PLAIN,
             fits ? name : clip_among_rows(screen, name, pen_room(pen), &text));
    if (note)
        pen_trail(pen, STYLE_FAINT, note);
}
