#include "tui/state.h"

#include "tui/list.h"

static const struct screen_ops *const screen_table[SCREEN_COUNT] = {
    [SCREEN_TOP] = &top_screen,           [SCREEN_TREE] = &tree_screen,
    [SCREEN_INVERTED] = &inverted_screen, [SCREEN_CALLS] = &calls_screen,
    [SCREEN_FLAME] = &flame_screen,       [SCREEN_SOURCE] = &source_screen,
    [SCREEN_WARNINGS] = &warnings_screen, [SCREEN_THREADS] = &threads_screen,
    [SCREEN_WEIGHTS] = &weights_screen,   [SCREEN_KEYS] = &keys_screen,
    [SCREEN_TIMELINE] = &timeline_screen,
};

void explorer_init(struct explorer *explorer, struct figures *first) {
    explorer->figures = first;
    canvas_init(&explorer->canvas);
    VECTOR_PUSH(&explorer->steps, (struct step){.selection = first->query.request.selection});
    for (size_t id = 0; id < SCREEN_COUNT; id++) {
        const struct screen_ops *ops = screen_table[id];
        explorer->screens[id] = (struct screen){
            .ops = ops, .explorer = explorer, .state = memory_zeroed(1, ops->state_size)};
    }
}

void explorer_free(struct explorer *explorer) {
    figures_drop(&explorer->figures);
    figures_drop(&explorer->undo_figures);
    for (size_t id = 0; id < SCREEN_COUNT; id++) {
        struct screen *screen = &explorer->screens[id];
        if (screen->ops->release)
            screen->ops->release(screen->state);
        memory_free(screen->state);
        vector_free(&screen->bookmark.path);
    }
    VECTOR_EACH (step, &explorer->steps) {
        vector_free(&step->bookmark.path);
    }
    vector_free(&explorer->steps);
    vector_free(&explorer->search_start.path);
    arena_free(&explorer->selection_text);
    buffer_free(&explorer->typed);
    buffer_free(&explorer->search);
    buffer_free(&explorer->message);
    memory_free(explorer->matches);
    canvas_free(&explorer->canvas);
}

struct screen *explorer_screen(struct explorer *explorer, enum screen_id id) {
    struct screen *screen = &explorer->screens[id];
    if (!screen->built)
        screen->ops->build(screen);
    screen->built = true;
    return screen;
}

function_id explorer_selected(struct explorer *explorer) {
    struct screen *screen = explorer_screen(explorer, explorer->current);
    return screen->ops->row_function && screen->cursor < screen->row_count
               ? screen->ops->row_function(screen, screen->cursor)
               : 0;
}

static void turn_to(struct explorer *explorer, enum screen_id id) {
    if ((size_t)id < TAB_COUNT && id != explorer->tab) {
        explorer->earlier_tab = explorer->tab;
        explorer->tab = id;
    }
    explorer->current = id;
}

void explorer_show(struct explorer *explorer, enum screen_id id) {
    struct screen *screen = &explorer->screens[id];
    function_id selected = explorer_selected(explorer);
    if (selected)
        explorer->subject = selected;
    if (screen->ops->has_subject || (size_t)id >= TAB_COUNT)
        screen_return_to(screen, &(struct bookmark){0});
    turn_to(explorer, id);
}

void explorer_go_back(struct explorer *explorer) {
    enum screen_id earlier = explorer->earlier_tab;
    if (explorer->current != explorer->tab) {
        explorer->current = explorer->tab;
        return;
    }
    turn_to(explorer, earlier);
    explorer->earlier_tab = SCREEN_TOP;
}

void explorer_spell(struct explorer *explorer, struct buffer *out) {
    struct screen *screen = explorer_screen(explorer, explorer->tab);
    struct command_line line = {.command = "top"};
    LOCAL_BUFFER(options);
    screen->ops->spell(screen, &line, &options);
    line.options = buffer_string(&options);
    const struct query *query = &explorer->figures->query;
    command_line_spell(&line, &query->request, query->session->files, out);
}

PRINTF_LIKE(3, 0)
static void set_message(struct explorer *explorer, bool is_problem, const char *format,
                        va_list arguments) {
    buffer_truncate(&explorer->message, 0);
    buffer_vprintf(&explorer->message, format, arguments);
    explorer->message_is_problem = is_problem;
}

void explorer_say(struct explorer *explorer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(explorer, false, format, arguments);
    va_end(arguments);
}

void explorer_complain(struct explorer *explorer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(explorer, true, format, arguments);
    va_end(arguments);
}

void screen_locate(struct screen *screen, struct bookmark *bookmark) {
    bookmark->path.len = 0;
    bookmark->row = screen->cursor;
    (screen->ops->locate ? screen->ops->locate : list_locate)(screen, bookmark);
}

void screen_return_to(struct screen *screen, const struct bookmark *bookmark) {
    screen->bookmark.path.len = 0;
    VECTOR_EACH (key, &bookmark->path) {
        VECTOR_PUSH(&screen->bookmark.path, *key);
    }
    screen->bookmark.row = bookmark->row;
    screen->bookmark.zoom = bookmark->zoom;
    screen->built = false;
}

struct figures *explorer_adopt(struct explorer *explorer, struct figures *figures) {
    for (size_t id = 0; id < SCREEN_COUNT; id++) {
        struct screen *screen = &explorer->screens[id];
        if (screen->built)
            screen_locate(screen, &screen->bookmark);
        screen->built = false;
    }
    struct figures *earlier = explorer->figures;
    figures_stop(earlier);
    explorer->figures = figures;
    return earlier;
}
