#include "tui/explorer.h"

#include "tui/choices.h"
#include "tui/layout.h"
#include "tui/list.h"
#include "tui/search.h"

#include <limits.h>

static void open_prompt(struct explorer *explorer, enum action purpose) {
    explorer->prompt = purpose;
    buffer_truncate(&explorer->typed, 0);
    if (purpose == ACTION_SEARCH)
        search_begin(explorer);
}

static void erase_character(struct buffer *typed) {
    size_t len = typed->len - 1;
    while (len && (typed->data[len] & 0xC0) == 0x80)
        len--;
    buffer_truncate(typed, len);
}

static void type_key(struct explorer *explorer, int key, enum action action) {
    enum action purpose = explorer->prompt;
    struct buffer *typed = &explorer->typed;
    if (key_erases(key) && typed->len) {
        erase_character(typed);
    } else if (action == ACTION_BACK) {
        buffer_truncate(typed, 0);
        explorer->prompt = ACTION_NONE;
    } else if (action == ACTION_OPEN) {
        explorer->prompt = ACTION_NONE;
        if (purpose != ACTION_SEARCH && typed->len)
            choices_add_pattern(explorer, purpose, buffer_string(typed));
    } else if (key >= ' ' && key <= UCHAR_MAX) {
        buffer_add_char(typed, (char)key);
    }
    if (purpose == ACTION_SEARCH)
        search_change(explorer, buffer_text(typed));
}

static void act_on_explorer(struct explorer *explorer, const struct binding *binding) {
    enum action action = binding->action;
    switch (action) {
    case ACTION_SHOW:
        if (binding->screen == explorer->current && explorer->current != explorer->tab)
            explorer_go_back(explorer);
        else
            explorer_show(explorer, binding->screen);
        break;
    case ACTION_NEXT_SCREEN:
        explorer_show(explorer, (explorer->tab + 1) % TAB_COUNT);
        break;
    case ACTION_PREVIOUS_SCREEN:
        explorer_show(explorer, (explorer->tab + TAB_COUNT - 1) % TAB_COUNT);
        break;
    case ACTION_BACK:
        explorer_go_back(explorer);
        break;
    case ACTION_SEARCH:
        open_prompt(explorer, action);
        break;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        search_step(explorer, action == ACTION_NEXT_MATCH ? 1 : -1);
        break;
    case ACTION_FOCUS:
    case ACTION_HIDE:
    case ACTION_IGNORE:
    case ACTION_ROOT:
        choices_add_selected(explorer, action);
        break;
    case ACTION_FOCUS_TYPED:
    case ACTION_HIDE_TYPED:
        open_prompt(explorer, action == ACTION_FOCUS_TYPED ? ACTION_FOCUS : ACTION_HIDE);
        break;
    case ACTION_MINE:
        choices_toggle_mine(explorer);
        break;
    case ACTION_UNDO:
        choices_undo(explorer);
        break;
    case ACTION_QUIT:
        if (explorer->current != explorer->tab)
            explorer_go_back(explorer);
        else
            explorer->ended = true;
        break;
    default:
        break;
    }
}

static void take_key(struct explorer *explorer, int key) {
    const struct binding *binding = binding_of_key(key);
    if (binding->action == ACTION_REDRAW) {
        canvas_distrust();
        return;
    }
    buffer_truncate(&explorer->message, 0);
    if (explorer->prompt) {
        type_key(explorer, key, binding->action);
        return;
    }
    struct screen *screen = explorer_screen(explorer, explorer->current);
    if (screen->row_count && screen->ops->act && screen->ops->act(screen, binding->action))
        return;
    if (!list_act(screen, binding->action))
        act_on_explorer(explorer, binding);
}

// False if the terminal went away.
static bool take_keys(struct explorer *explorer, struct terminal *terminal) {
    while (!explorer->ended) {
        if (explorer_request(explorer)->read.input.jobs > 1)
            figures_work_ahead(explorer->figures);
        layout_draw(explorer);
        int key = terminal_read_key(terminal);
        if (key == TERMINAL_GONE)
            return false;
        if (key != TERMINAL_CHANGED)
            take_key(explorer, key);
    }
    return true;
}

bool explorer_run(struct terminal *terminal, const struct session *session, struct buffer *command,
                  struct error *err) {
    struct figures *first = figures_open(session, &session->request.selection, err);
    if (!first || !terminal_enter(terminal, err)) {
        figures_drop(&first);
        return false;
    }
    struct explorer explorer = {0};
    explorer_init(&explorer, first);
    bool quit = take_keys(&explorer, terminal);
    explorer_spell(&explorer, command);
    explorer_free(&explorer);
    terminal_leave(terminal);
    return quit || error_set(err, STATUS_NO_RESOURCE, "the terminal went away");
}
