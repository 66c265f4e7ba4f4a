#include "tui/choices.h"

#include "names/pattern.h"
#include "tui/layout.h"
#include "tui/pattern.h"

// NULL leaves a complaint.
static struct figures *open_figures(struct explorer *explorer, const struct selection *selection) {
    layout_show_busy(explorer, "Filtering…");
    figures_stop(explorer->figures);
    struct error err = {0};
    struct figures *figures = figures_open(explorer->figures->query.session, selection, &err);
    if (!figures)
        explorer_complain(explorer, "%s", err.message);
    return figures;
}

static bool return_to(struct explorer *explorer, const struct selection *earlier) {
    struct figures *figures =
        explorer->undo_figures ? explorer->undo_figures : open_figures(explorer, earlier);
    if (!figures)
        return false;
    explorer->undo_figures = explorer_adopt(explorer, figures);
    figures_drop(&explorer->undo_figures);
    return true;
}

static bool push(struct explorer *explorer, const struct selection *selection) {
    struct step *left = &VECTOR_LAST(&explorer->steps);
    left->screen = explorer->tab;
    left->subject = explorer->subject;
    screen_locate(explorer_screen(explorer, explorer->tab), &left->bookmark);
    struct figures *figures = open_figures(explorer, selection);
    if (!figures)
        return false;
    figures_drop(&explorer->undo_figures);
    explorer->undo_figures = explorer_adopt(explorer, figures);
    VECTOR_PUSH(&explorer->steps, (struct step){.selection = *selection});
    return true;
}

void choices_undo(struct explorer *explorer) {
    if (explorer->steps.len == 1) {
        explorer_complain(explorer, "Nothing to undo");
        return;
    }
    const struct step *earlier = &explorer->steps.items[explorer->steps.len - 2];
    if (!return_to(explorer, &earlier->selection))
        return;
    vector_free(&VECTOR_LAST(&explorer->steps).bookmark.path);
    explorer->steps.len--;
    screen_return_to(&explorer->screens[earlier->screen], &earlier->bookmark);
    if (earlier->screen == explorer->current)
        explorer->subject = earlier->subject;
    explorer_say(explorer, "Undone");
}

// Copies the words into the explorer's arena, and appends `more` unless that is NULL.
static string_vector lasting_list(struct explorer *explorer, const string_vector *words,
                                  const char *more) {
    struct arena *arena = &explorer->selection_text;
    string_vector list = {.items = arena_alloc(arena, (words->len + 1) * sizeof *list.items)};
    VECTOR_EACH (word, words) {
        list.items[list.len++] = arena_copy(arena, text_of(*word));
    }
    if (more)
        list.items[list.len++] = more;
    return list;
}

// How many functions match. If none do, it complains.
static size_t count_matches(struct explorer *explorer, const char *pattern) {
    const struct profile *profile = explorer->figures->profile;
    OWNED bool *matched = NEW_ZEROED(bool, profile->functions.len);
    struct error err = {0};
    if (!pattern_match_functions(profile, pattern, "Pattern",
                                 &explorer_request(explorer)->read.input.limits, matched, &err)) {
        if (error_is_set(&err))
            explorer_complain(explorer, "%s", err.message);
        else
            explorer_complain(explorer, "No function matches '%s'", pattern);
        return 0;
    }
    size_t count = 0;
    for (function_id id = 1; id < profile->functions.len; id++)
        count += matched[id];
    return count;
}

// The message calls a single match `meant`.
static void add_filter(struct explorer *explorer, enum action action, const char *pattern,
                       const char *meant) {
    static const char *const verbs[ACTION_COUNT] = {[ACTION_FOCUS] = "Focused on",
                                                    [ACTION_HIDE] = "Hid",
                                                    [ACTION_IGNORE] = "Ignoring",
                                                    [ACTION_ROOT] = "Starting at"};
    size_t count = count_matches(explorer, pattern);
    if (!count)
        return;
    struct selection selection = explorer_request(explorer)->selection;
    string_vector *list = action == ACTION_FOCUS  ? &selection.focus
                          : action == ACTION_HIDE ? &selection.hide
                                                  : &selection.ignore;
    const char *kept = arena_copy(&explorer->selection_text, text_of(pattern));
    if (action == ACTION_ROOT)
        selection.root = kept;
    else
        *list = lasting_list(explorer, list, kept);
    LOCAL_BUFFER(outcome);
    if (count > 1)
        buffer_printf(&outcome, "%s %zu functions that match %s", verbs[action], count, pattern);
    else
        buffer_printf(&outcome, "%s %s", verbs[action], meant);
    if (push(explorer, &selection))
        explorer_say(explorer, "%s; u undoes", buffer_string(&outcome));
}

void choices_add_pattern(struct explorer *explorer, enum action action, const char *pattern) {
    add_filter(explorer, action, pattern, pattern);
}

void choices_add_selected(struct explorer *explorer, enum action action) {
    const struct figures *figures = explorer->figures;
    function_id function = explorer_selected(explorer);
    LOCAL_BUFFER(pattern);
    if (!function)
        explorer_complain(explorer, "No function is selected; F and X take a pattern");
    else if (!pattern_for_function(figures->profile, function, explorer->canvas.unicode, &pattern))
        explorer_complain(explorer, "No pattern can match this name, which is not UTF-8");
    else
        add_filter(explorer, action, buffer_string(&pattern), figures_label(figures, function));
}

void choices_toggle_mine(struct explorer *explorer) {
    struct selection selection = explorer_request(explorer)->selection;
    selection.mine = !selection.mine;
    if (push(explorer, &selection))
        explorer_say(explorer, "%s standard libraries, runtimes and dependencies",
                     selection.mine ? "Hid" : "Showing");
}

bool choices_set_threads(struct explorer *explorer, const string_vector *words) {
    struct selection selection = explorer_request(explorer)->selection;
    selection.threads = lasting_list(explorer, words, NULL);
    return push(explorer, &selection);
}

bool choices_set_weight(struct explorer *explorer, const char *name) {
    struct selection selection = explorer_request(explorer)->selection;
    selection.weight = arena_copy(&explorer->selection_text, text_of(name));
    return push(explorer, &selection);
}

bool choices_set_time(struct explorer *explorer, struct time_range range) {
    struct selection selection = explorer_request(explorer)->selection;
    selection.time = range;
    return push(explorer, &selection);
}
