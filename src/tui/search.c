#include "tui/search.h"

#include "tui/list.h"

bool search_matches(const struct explorer *explorer, const char *text) {
    const char *wanted = buffer_string(&explorer->search);
    if (strpbrk(wanted, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return strstr(text, wanted);
    return *wanted && strcasestr(text, wanted);
}

const bool *search_functions(struct explorer *explorer) {
    const struct figures *figures = explorer->figures;
    if (!explorer->matches) {
        explorer->matches = NEW_ZEROED(bool, figures->profile->functions.len);
        for (function_id id = 1; id < figures->profile->functions.len; id++)
            explorer->matches[id] = search_matches(explorer, figures_label(figures, id));
    }
    return explorer->matches;
}

void search_begin(struct explorer *explorer) {
    screen_locate(explorer_screen(explorer, explorer->current), &explorer->search_start);
    search_change(explorer, text_of(""));
}

void search_change(struct explorer *explorer, struct text text) {
    buffer_truncate(&explorer->search, 0);
    buffer_add(&explorer->search, text);
    memory_free(explorer->matches);
    explorer->matches = NULL;
    struct screen *screen = &explorer->screens[explorer->current];
    if (screen->ops->locate)
        screen_return_to(screen, &explorer->search_start);
    else
        screen->cursor = explorer->search_start.row;
    if (text.len)
        search_step(explorer, 0);
}

void search_step(struct explorer *explorer, int step) {
    struct screen *screen = explorer_screen(explorer, explorer->current);
    if (!explorer->search.len)
        explorer_complain(explorer, "There is no search yet: / starts one");
    else if (!(screen->ops->find ? screen->ops->find : list_find)(screen, step))
        explorer_complain(explorer, "No match for '%s'", buffer_string(&explorer->search));
}
