// A function between its callers and its callees, the heaviest of each nearest to it.
#include "analysis/calls.h"
#include "model/numbers.h"
#include "tui/list.h"

enum { ROLE_WIDTH = 6, SHARE_WIDTH = 10, OWN_ROWS = 2 };

struct visit {
    function_id subject;
    size_t row;
};

struct trail {
    function_id function;
    struct calls calls;
    VECTOR(struct visit) earlier;
    function_id reached; // the subject that `earlier` leads up to
};

struct call_row {
    const char *role;
    struct call_edge edge;
    bool is_own;
};

static struct call_row row_at(const struct screen *screen, size_t row) {
    const struct trail *trail = screen->state;
    const struct calls *calls = &trail->calls;
    if (row < calls->callers.len)
        return (struct call_row){"caller", calls->callers.items[calls->callers.len - 1 - row],
                                 false};
    row -= calls->callers.len;
    if (row >= OWN_ROWS)
        return (struct call_row){"callee", calls->callees.items[row - OWN_ROWS], false};
    return (struct call_row){
        row ? "self" : "total",
        {.function = trail->function, .weight = row ? calls->self : calls->total},
        true};
}

static void build(struct screen *screen) {
    struct trail *trail = screen->state;
    struct explorer *explorer = screen->explorer;
    if (trail->reached != explorer->subject)
        trail->earlier.len = 0;
    trail->reached = explorer->subject;
    trail->function = figures_find(explorer->figures, explorer->subject);
    calls_free(&trail->calls);
    screen->row_count = 0;
    if (!trail->function)
        return;
    trail->calls = calls_compute(explorer->figures->subset, trail->function);
    screen->bookmark.row =
        screen->bookmark.path.len ? screen->bookmark.row : trail->calls.callers.len;
    list_set_rows(screen, trail->calls.callers.len + OWN_ROWS + trail->calls.callees.len);
    list_center(screen);
}

static void release(void *state) {
    struct trail *trail = state;
    calls_free(&trail->calls);
    vector_free(&trail->earlier);
}

static function_id row_function(struct screen *screen, size_t row) {
    return row_at(screen, row).edge.function;
}

static void walk_to(struct screen *screen, function_id subject) {
    struct trail *trail = screen->state;
    trail->reached = screen->explorer->subject = subject;
    screen_return_to(screen, &(struct bookmark){0});
    explorer_screen(screen->explorer, SCREEN_CALLS);
}

static bool act(struct screen *screen, enum action action) {
    struct trail *trail = screen->state;
    struct call_row row = row_at(screen, screen->cursor);
    bool goes_on = action == ACTION_OPEN || action == ACTION_RIGHT;
    bool goes_back = action == ACTION_BACK || action == ACTION_LEFT;
    if (goes_on && row.is_own) {
        explorer_show(screen->explorer, SCREEN_SOURCE);
    } else if (goes_on) {
        VECTOR_PUSH(&trail->earlier, (struct visit){trail->function, screen->cursor});
        walk_to(screen, row.edge.function);
    } else if (goes_back && trail->earlier.len) {
        struct visit visit = trail->earlier.items[--trail->earlier.len];
        walk_to(screen, visit.subject);
        screen->cursor = MIN(visit.row, screen->row_count - 1);
    } else if (goes_back) {
        explorer_go_back(screen->explorer);
    }
    return goes_on || goes_back;
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    const struct trail *trail = screen->state;
    size_t callers = trail->calls.callers.len, callees = trail->calls.callees.len;
    pen_space(pen, STYLE_PLAIN, ROLE_WIDTH);
    list_weight_heading(screen, pen, "Weight", false);
    pen_cell(pen, STYLE_STRONG, "Of total", SHARE_WIDTH);
    list_bar(pen, 0);
    pen_string(pen, STYLE_STRONG, "  Function");
    LOCAL_BUFFER(counts);
    buffer_printf(&counts, "%zu caller%s, %zu callee%s", callers, callers == 1 ? "" : "s", callees,
                  callees == 1 ? "" : "s");
    pen_trail(pen, STYLE_FAINT, buffer_string(&counts));
}

static void draw_row(struct screen *screen, size_t at, struct pen *pen) {
    const struct trail *trail = screen->state;
    struct call_row row = row_at(screen, at);
    const char *label = figures_label(screen->explorer->figures, row.edge.function);
    double percent = trail->calls.total != 0 ? 100 * row.edge.weight / trail->calls.total : 0;
    pen_printf(pen, row.is_own ? STYLE_STRONG : STYLE_FAINT, "%-*s", ROLE_WIDTH, row.role);
    list_weight(screen, pen, row.edge.weight);
    pen_cell(pen, STYLE_PLAIN, number_percent(percent).text, SHARE_WIDTH);
    list_bar(pen, percent);
    pen_string(pen, STYLE_FAINT,
               row.is_own                      ? "  "
               : at < trail->calls.callers.len ? "  ↓ "
                                               : "  ↳ ");
    if (row.is_own)
        pen_name(pen, STYLE_STRONG, label);
    else
        list_name(screen, pen, label, NULL);
}

static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    enum { EDGES_BY_DEFAULT = 15 };
    const struct trail *trail = screen->state;
    if (!trail->function)
        return;
    size_t own = trail->calls.callers.len;
    command->command = "calls";
    command->function = figures_label(screen->explorer->figures, trail->function);
    if (screen->cursor + EDGES_BY_DEFAULT < own ||
        screen->cursor >= own + OWN_ROWS + EDGES_BY_DEFAULT)
        buffer_add_string(options, " --top 0");
}

const struct screen_ops calls_screen = {
    .title = "Calls",
    .hints = "→ walk on,← back,a source,/ search,f focus,x hide,u undo,q quit",
    .state_size = sizeof(struct trail),
    .has_subject = true,
    .build = build,
    .release = release,
    .act = act,
    .spell = spell,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_function = row_function,
};
