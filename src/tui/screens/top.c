// The ranked table, as `profq top` has it.
#include "model/numbers.h"
#include "names/source_path.h"
#include "tui/list.h"

enum { COUNT_WIDTH = 11, ROWS_BY_DEFAULT = 20 };

struct top {
    enum group_by by;
    enum sort_by sort;
    const struct totals *totals;
    u32_vector order;
};

static const struct {
    const char *word, *title;
} groupings[GROUPING_COUNT] = {
    {"function", "Function"}, {"line", "Line"},   {"file", "File"},
    {"library", "Library"},   {"crate", "Crate"}, {"thread", "Thread"},
    {"category", "Category"},
};

static const char *const sort_words[] = {"self", "total", "count", "name"};

static const struct group *group_at(const struct screen *screen, size_t row) {
    const struct top *top = screen->state;
    return &top->totals->groups.items[top->order.items[row]];
}

static void release(void *state) {
    vector_free(&((struct top *)state)->order);
}

static void build(struct screen *screen) {
    struct top *top = screen->state;
    struct figures *figures = screen->explorer->figures;
    release(top);
    top->totals = figures_totals(figures, top->by, top->sort == SORT_COUNT);
    top->order = totals_rank(top->totals, figures->subset, top->sort, 0, NULL);
    list_set_rows(screen, top->order.len);
}

static function_id row_function(struct screen *screen, size_t row) {
    return group_at(screen, row)->function;
}

static const char *row_text(struct screen *screen, size_t row) {
    const struct top *top = screen->state;
    const struct group *group = group_at(screen, row);
    if (top->by == BY_FUNCTION)
        return figures_label(screen->explorer->figures, group->function);
    const struct query *query = &screen->explorer->figures->query;
    if (top->by != BY_LINE || explorer_request(screen->explorer)->full_names)
        return group->name;
    return group->file && group->line ? query_line_label(query, group->file, group->line)
                                      : query_plain_label(query, group->name);
}

// NULL if counts are not shown.
static const char *count_title(const struct screen *screen) {
    const struct top *top = screen->state;
    if (screen->explorer->figures->subset->weight->count_kind == COUNT_CALLS)
        return "Calls";
    return top->sort == SORT_COUNT ? "Count" : NULL;
}

static enum style heading_style(const struct top *top, enum sort_by column) {
    return top->sort == column ? STYLE_ACCENT : STYLE_STRONG;
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    const struct top *top = screen->state;
    list_weight_heading(screen, pen, "Self", top->sort == SORT_SELF);
    list_bar(pen, 0);
    list_weight_heading(screen, pen, "Total", top->sort == SORT_TOTAL);
    if (count_title(screen))
        pen_cell(pen, heading_style(top, SORT_COUNT), count_title(screen), COUNT_WIDTH);
    pen_printf(pen, heading_style(top, SORT_NAME), "  %s", groupings[top->by].title);
    LOCAL_BUFFER(position);
    buffer_printf(&position, "%s of %s, by %s", number_grouped((double)screen->cursor + 1, 0).text,
                  number_grouped((double)screen->row_count, 0).text, sort_words[top->sort]);
    pen_trail(pen, STYLE_FAINT, buffer_string(&position));
}

// The function's hottest line, else its file.
static void add_source(struct buffer *out, struct figures *figures, function_id id) {
    struct site site = figures_hottest_lines(figures)[id];
    string_id file = site.file ? site.file : figures->profile->functions.items[id].file;
    source_path_brief(out, profile_text(figures->profile, file), 0);
    if (out->len && site.line)
        buffer_printf(out, ":%u", site.line);
}

static void draw_row(struct screen *screen, size_t row, struct pen *pen) {
    const struct top *top = screen->state;
    struct figures *figures = screen->explorer->figures;
    const struct group *group = group_at(screen, row);
    list_weight(screen, pen, group->self);
    list_bar(pen,
             subset_percent(figures->subset, top->sort == SORT_TOTAL ? group->total : group->self));
    list_weight(screen, pen, group->total);
    if (count_title(screen))
        pen_cell(pen, STYLE_PLAIN, number_weight(group->count, UNIT_COUNT).text, COUNT_WIDTH);
    LOCAL_BUFFER(note);
    if (top->by == BY_FUNCTION)
        add_source(&note, figures, group->function);
    else if (group->line)
        buffer_add_string(&note, figures_label(figures, group->function));
    pen_space(pen, STYLE_PLAIN, 2);
    list_name(screen, pen, row_text(screen, row), buffer_string(&note));
}

static bool act(struct screen *screen, enum action action) {
    struct top *top = screen->state;
    if (action == ACTION_OPEN || action == ACTION_RIGHT) {
        if (row_function(screen, screen->cursor))
            explorer_show(screen->explorer, top->by == BY_LINE ? SCREEN_SOURCE : SCREEN_CALLS);
        return true;
    }
    if (action == ACTION_SORT)
        top->sort = (top->sort + 1) % COUNT_OF(sort_words);
    else if (action == ACTION_GROUP)
        top->by = (top->by + 1) % GROUPING_COUNT;
    else
        return false;
    screen_return_to(screen, &(struct bookmark){0});
    return true;
}

static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    (void)command;
    const struct top *top = screen->state;
    if (top->by != BY_FUNCTION)
        buffer_printf(options, " --by %s", groupings[top->by].word);
    if (top->sort != SORT_SELF)
        buffer_printf(options, " --sort %s", sort_words[top->sort]);
    if (screen->cursor >= ROWS_BY_DEFAULT)
        buffer_printf(options, " --top %zu",
                      (screen->cursor / ROWS_BY_DEFAULT + 1) * ROWS_BY_DEFAULT);
}

const struct screen_ops top_screen = {
    .title = "Top",
    .hints = "Enter calls,s sort,b group,/ search,f focus,x hide,u undo,q quit,a source,m mine,"
             "t threads,w weight",
    .state_size = sizeof(struct top),
    .build = build,
    .release = release,
    .act = act,
    .spell = spell,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_function = row_function,
    .row_text = row_text,
};
