#include "tui/choices.h"

#include "names/pattern.h"
#include "tui/layout.h"
#include "tui/pattern.h"

static bool apply(struct explorer *explorer, const struct choice *choice) {
    const struct explorer_host *host = explorer->host;
    layout_show_busy(explorer, "Filtering…");
    explorer_keep_bookmarks(explorer);
    figures_stop(explorer->figures);
    struct shown shown;
    struct error err = {0};
    if (!host->choose(host->context, choice, &shown, &err)) {
        explorer_complain(explorer, "%s", err.message);
        return false;
    }
    figures_drop(&explorer->undo_figures);
    explorer->undo_figures =
        explorer_adopt(explorer, shown, figures_new(shown.subset, host->full_names));
    return true;
}

static bool return_to(struct explorer *explorer, const struct choice *earlier) {
    const struct explorer_host *host = explorer->host;
    if (explorer->undo_figures) {
        explorer_keep_bookmarks(explorer);
        figures_stop(explorer->figures);
        figures_name_functions(explorer->undo_figures, host->full_names);
        explorer->undo_figures =
            explorer_adopt(explorer, host->take_back(host->context), explorer->undo_figures);
    } else if (!apply(explorer, earlier)) {
        return false;
    }
    figures_drop(&explorer->undo_figures);
    return true;
}

static bool push(struct explorer *explorer, const struct choice *choice) {
    struct step *left = &VECTOR_LAST(&explorer->steps);
    left->screen = explorer->tab;
    left->subject = explorer->subject;
    screen_locate(explorer_screen(explorer, explorer->tab), &left->bookmark);
    if (!apply(explorer, choice))
        return false;
    VECTOR_PUSH(&explorer->steps, (struct step){.choice = *choice});
    return true;
}

void choices_undo(struct explorer *explorer) {
    if (explorer->steps.len == 1) {
        explorer_complain(explorer, "Nothing to undo");
        return;
    }
    const struct step *earlier = &explorer->steps.items[explorer->steps.len - 2];
    if (!return_to(explorer, &earlier->choice))
        return;
    vector_free(&VECTOR_LAST(&explorer->steps).bookmark.path);
    explorer->steps.len--;
    screen_return_to(&explorer->screens[earlier->screen], &earlier->bookmark);
    if (earlier->screen == explorer->current)
        explorer->subject = earlier->subject;
    explorer_say(explorer, "Undone");
}

// A list that lasts as long as the explorer and is never freed by itself. `more` may be NULL.
static string_vector lasting_list(struct explorer *explorer, const string_vector *words,
                                  const char *more) {
    struct arena *arena = &explorer->choice_text;
    string_vector list = {.items = arena_alloc(arena, (words->len + 1) * sizeof *list.items)};
    VECTOR_EACH (word, words) {
        list.items[list.len++] = arena_copy(arena, text_of(*word));
    }
    if (more)
        list.items[list.len++] = more;
    return list;
}

// 0 leaves a complaint.
static size_t count_matches(struct explorer *explorer, const char *pattern) {
    const struct profile *profile = explorer->figures->profile;
    OWNED bool *matched = NEW_ZEROED(bool, profile->functions.len);
    struct error err = {0};
    if (!pattern_match_functions(profile, pattern, "Pattern", explorer->host->limits, matched,
                                 &err)) {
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

// `meant` names what the pattern was made for, in the message.
static void add_filter(struct explorer *explorer, enum action action, const char *pattern,
                       const char *meant) {
    static const char *const verbs[ACTION_COUNT] = {[ACTION_FOCUS] = "Focused on",
                                                    [ACTION_HIDE] = "Hid",
                                                    [ACTION_IGNORE] = "Ignoring",
                                                    [ACTION_ROOT] = "Starting at"};
    size_t count = count_matches(explorer, pattern);
    if (!count)
        return;
    struct choice choice = *explorer_choice(explorer);
    struct selection *selection = &choice.selection;
    string_vector *list = action == ACTION_FOCUS  ? &selection->focus
                          : action == ACTION_HIDE ? &selection->hide
                                                  : &selection->ignore;
    const char *kept = arena_copy(&explorer->choice_text, text_of(pattern));
    if (action == ACTION_ROOT)
        selection->root = kept;
    else
        *list = lasting_list(explorer, list, kept);
    LOCAL_BUFFER(outcome); // now, since a label goes with its figures
    if (count > 1)
        buffer_printf(&outcome, "%s %zu functions that match %s", verbs[action], count, pattern);
    else
        buffer_printf(&outcome, "%s %s", verbs[action], meant);
    if (push(explorer, &choice))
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
    struct choice choice = *explorer_choice(explorer);
    choice.selection.mine = !choice.selection.mine;
    if (push(explorer, &choice))
        explorer_say(explorer, "%s standard libraries, runtimes and dependencies",
                     choice.selection.mine ? "Hid" : "Showing");
}

bool choices_set_threads(struct explorer *explorer, const string_vector *words) {
    struct choice choice = *explorer_choice(explorer);
    choice.selection.threads = lasting_list(explorer, words, NULL);
    return push(explorer, &choice);
}

bool choices_set_weight(struct explorer *explorer, const char *name) {
    struct choice choice = *explorer_choice(explorer);
    choice.selection.weight = arena_copy(&explorer->choice_text, text_of(name));
    return push(explorer, &choice);
}
