#include "tui/layout.h"

#include "model/numbers.h"
#include "tui/list.h"

// The least size of the terminal at which each part of the frame is drawn.
enum {
    ROWS_FOR_STATUS = 2,
    ROWS_FOR_TABS = 4,
    ROWS_FOR_COMMAND = 7,
    ROWS_FOR_DETAILS = 12,
    ROWS_PER_COMMAND_ROW = 10,
    COMMAND_ROWS_MAX = 3,
    ROOM_FOR_TITLES = 78,
    ROOM_FOR_GAPS = 90,
};

static void draw_tabs(struct explorer *explorer, struct pen *pen) {
    size_t warnings = explorer->figures->query.warnings.list.len;
    for (size_t id = 0; id < TAB_COUNT; id++) {
        enum style style = id == explorer->current ? STYLE_SELECTED : STYLE_BANNER;
        pen_printf(pen, style, "%s%zu ", !id || pen->end >= ROOM_FOR_GAPS ? " " : "", id + 1);
        if (pen->end >= ROOM_FOR_TITLES || id == explorer->current)
            pen_printf(pen, style, "%s ", explorer->screens[id].ops->title);
        if (id == SCREEN_WARNINGS && warnings)
            pen_printf(pen, style, "(%zu) ", warnings);
    }
    if (explorer->current != explorer->tab) {
        LOCAL_BUFFER(title);
        buffer_printf(&title, " %s ", explorer->screens[explorer->current].ops->title);
        pen_text(pen, STYLE_SELECTED, buffer_text(&title));
    }
    pen_trail(pen, STYLE_BANNER, "? keys");
    pen_space(pen, STYLE_BANNER, pen_room(pen));
}

static void draw_scope(struct explorer *explorer, struct pen *pen) {
    const struct subset *subset = explorer->figures->subset;
    const struct profile *profile = subset->profile;
    const char *weight = profile_string(profile, subset->weight->name);
    pen_printf(pen, STYLE_STRONG, " %s",
               number_weight_with_unit(subset->total, subset->weight->unit).text);
    if (subset->weight->unit != UNIT_SAMPLES || strcmp(weight, "samples") != 0)
        pen_printf(pen, STYLE_PLAIN, " (%s)", weight);
    if (subset->total != subset->whole && subset->whole > 0)
        pen_printf(pen, STYLE_ACCENT, " · filtered to %s of %s",
                   number_percent(100 * subset->total / subset->whole).text,
                   number_weight(subset->whole, subset->weight->unit).text);
    if (subset->time.spelled)
        pen_printf(pen, STYLE_ACCENT, " · %s", subset->time.spelled);
    if (explorer->figures->query.warnings.list.len && explorer->current != SCREEN_WARNINGS)
        pen_printf(pen, STYLE_WARM, " · %zu warning%s", explorer->figures->query.warnings.list.len,
                   explorer->figures->query.warnings.list.len == 1 ? "" : "s");
    struct text file = text_base_name(profile_text(profile, profile->sources.items[0].path));
    pen_printf(pen, STYLE_FAINT, " · %.*s", TEXT_ARG(file));
    if (profile->sources.len > 1)
        pen_printf(pen, STYLE_FAINT, " and %zu more", profile->sources.len - 1);
}

static void draw_details(struct explorer *explorer, struct pen *pen) {
    const struct profile *profile = explorer->figures->profile;
    function_id id = explorer_selected(explorer);
    const struct function *function = &profile->functions.items[id];
    LOCAL_BUFFER(place);
    buffer_add(&place, profile_text(profile, function->file));
    if (place.len && function->line)
        buffer_printf(&place, ":%u", function->line);
    if (!place.len)
        buffer_add_string(&place, profile_library_name(profile, function->library));
    pen_space(pen, STYLE_BANNER, 1);
    pen_name(pen, STYLE_BANNER, profile_function_name(profile, id));
    size_t column = pen->column;
    pen_trail(pen, STYLE_BANNER, buffer_string(&place));
    if (pen->column == column)
        pen_trail(pen, STYLE_BANNER, text_base_name(buffer_text(&place)).data);
    pen_space(pen, STYLE_BANNER, pen_room(pen));
}

static void draw_hints(struct pen *pen, const char *hints) {
    struct text rest = text_of(hints), hint, key;
    while (text_split(&rest, ',', &hint) &&
           canvas_measure(pen->canvas, hint) + 2 <= pen_room(pen)) {
        text_split(&hint, ' ', &key);
        pen_printf(pen, STYLE_ACCENT, " %.*s ", TEXT_ARG(key));
        pen_printf(pen, STYLE_FAINT, "%.*s ", TEXT_ARG(hint));
    }
}

static void draw_status(struct explorer *explorer, struct pen *pen) {
    static const char *const prompts[ACTION_COUNT] = {[ACTION_SEARCH] = " Search: ",
                                                      [ACTION_FOCUS] = " Focus on pattern: ",
                                                      [ACTION_HIDE] = " Hide pattern: "};
    enum style tone = explorer->message_is_problem ? STYLE_HOT : STYLE_STRONG;
    if (explorer->prompt) {
        pen_string(pen, STYLE_ACCENT, prompts[explorer->prompt]);
        pen_name(pen, STYLE_PLAIN, buffer_string(&explorer->typed));
        pen_space(pen, STYLE_SELECTED, 1);
        pen_trail(pen, tone, buffer_string(&explorer->message));
    } else if (explorer->message.len) {
        pen_printf(pen, tone, " %s", buffer_string(&explorer->message));
    } else {
        draw_hints(pen, explorer->screens[explorer->current].ops->hints);
    }
}

// Wraps the command line. What is too long for the last row is cut there.
static void draw_command(struct explorer *explorer, size_t top, size_t rows) {
    LOCAL_BUFFER(command);
    buffer_add_string(&command, "$ ");
    explorer_spell(explorer, &command);
    struct text rest = buffer_text(&command);
    for (size_t row = 0; row < rows; row++) {
        struct pen pen = pen_at(&explorer->canvas, top + row);
        pen_text(&pen, STYLE_PLAIN,
                 row + 1 < rows ? canvas_wrap(&explorer->canvas, &rest, pen.end, false) : rest);
    }
}

static size_t count_command_rows(struct explorer *explorer) {
    size_t height = canvas_height(), rows = 0;
    if (height < ROWS_FOR_COMMAND)
        return 0;
    LOCAL_BUFFER(command);
    buffer_add_string(&command, "$ ");
    explorer_spell(explorer, &command);
    size_t most = MAX(1, MIN(height / ROWS_PER_COMMAND_ROW, COMMAND_ROWS_MAX));
    for (struct text rest = buffer_text(&command); rest.len && rows < most; rows++)
        canvas_wrap(&explorer->canvas, &rest, canvas_width(), false);
    return rows;
}

static void place_body(struct explorer *explorer, size_t command_rows) {
    size_t height = canvas_height();
    size_t top = (size_t)(height >= ROWS_FOR_TABS) + (height >= ROWS_FOR_DETAILS);
    size_t below = command_rows + (height >= ROWS_FOR_STATUS) + (height >= ROWS_FOR_DETAILS);
    for (size_t id = 0; id < SCREEN_COUNT && explorer->body.width != canvas_width(); id++)
        explorer->screens[id].built &= !explorer->screens[id].ops->is_text;
    explorer->body = (struct area){top, height - top - below, canvas_width()};
}

static void draw_body(struct explorer *explorer) {
    struct screen *screen = explorer_screen(explorer, explorer->current);
    struct pen pen = pen_at(&explorer->canvas, explorer->body.top + explorer->body.height / 2);
    if (screen->row_count)
        (screen->ops->draw ? screen->ops->draw : list_draw)(screen);
    else
        pen_string(&pen, STYLE_WARM,
                   explorer->steps.len > 1 ? " No samples are left: u undoes the last change."
                                           : " There is nothing to show: 7 shows the warnings.");
}

void layout_draw(struct explorer *explorer) {
    struct canvas *canvas = &explorer->canvas;
    size_t height = canvas_height();
    // Twice: the command's length depends on the screen, and the screen's room on the command.
    place_body(explorer, 0);
    size_t command_rows = count_command_rows(explorer);
    place_body(explorer, command_rows);
    size_t below = explorer->body.top + explorer->body.height;
    canvas_erase();
    draw_body(explorer);
    struct pen tabs = pen_at(canvas, 0), scope = pen_at(canvas, 1);
    struct pen details = pen_at(canvas, below), status = pen_at(canvas, height - 1);
    if (height >= ROWS_FOR_TABS)
        draw_tabs(explorer, &tabs);
    if (height >= ROWS_FOR_DETAILS) {
        draw_scope(explorer, &scope);
        draw_details(explorer, &details);
    }
    draw_command(explorer, height - 1 - command_rows, command_rows);
    if (height >= ROWS_FOR_STATUS)
        draw_status(explorer, &status);
    canvas_show();
}

void layout_show_busy(struct explorer *explorer, const char *doing) {
    struct pen pen = pen_at(&explorer->canvas, canvas_height() - 1);
    pen_printf(&pen, STYLE_SELECTED, " %s ", doing);
    pen_space(&pen, STYLE_PLAIN, pen_room(&pen));
    canvas_show();
}
