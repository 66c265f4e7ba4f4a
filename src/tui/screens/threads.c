// Choosing threads. Weights are those of the whole profile, whatever the filters are.
#include "analysis/threads.h"
#include "model/numbers.h"
#include "tui/choices.h"
#include "tui/list.h"

enum { WEIGHT_WIDTH = 11, SHARE_WIDTH = 8 };

// The first row stands for all threads.
static struct thread_total row_at(const struct screen *screen, size_t row) {
    const struct thread_totals *totals = screen->state;
    return row ? totals->threads.items[row - 1]
               : (struct thread_total){.label = "All threads", .weight = totals->total};
}

static void release(void *state) {
    thread_totals_free(state);
}

static void build(struct screen *screen) {
    struct thread_totals *totals = screen->state;
    thread_totals_free(totals);
    *totals = thread_totals_compute(screen->explorer->figures->subset);
    list_set_rows(screen, totals->threads.len + 1);
}

// The word that selects this thread in --thread. With several files that is its name, since a row
// then stands for all the threads of that name.
static const char *word_for(const struct profile *profile, thread_id id) {
    const struct thread *thread = &profile->threads.items[id];
    bool by_name = !thread->tid || (thread->name && profile->sources.len > 1);
    return profile_string(profile, by_name ? thread->name : thread->tid);
}

// The present words of --thread, with this one added or taken away.
static string_vector toggle_word(const struct explorer *explorer, const char *word) {
    const string_vector *present = &explorer_request(explorer)->selection.threads;
    string_vector words = {0};
    VECTOR_EACH (other, present) {
        if (strcmp(*other, word) != 0)
            VECTOR_PUSH(&words, *other);
    }
    if (words.len == present->len)
        VECTOR_PUSH(&words, word);
    return words;
}

static void report_choice(struct explorer *explorer) {
    const struct thread_totals *totals = explorer_screen(explorer, SCREEN_THREADS)->state;
    if (totals->selected == totals->sampled)
        explorer_say(explorer, "Showing all threads");
    else
        explorer_say(explorer, "Showing %zu of %zu threads; u undoes", totals->selected,
                     totals->sampled);
}

static bool act(struct screen *screen, enum action action) {
    struct explorer *explorer = screen->explorer;
    if (action != ACTION_OPEN && action != ACTION_TOGGLE)
        return false;
    thread_id id = row_at(screen, screen->cursor).id;
    const char *word = word_for(explorer->figures->profile, id);
    if (id && !*word) {
        explorer_complain(explorer, "This thread has neither a name nor an id to choose it by");
        return true;
    }
    SCOPED(vector_free) string_vector words = {0};
    if (id && action == ACTION_TOGGLE)
        words = toggle_word(explorer, word);
    else if (id)
        VECTOR_PUSH(&words, word);
    if (!choices_set_threads(explorer, &words))
        return true;
    report_choice(explorer);
    if (action == ACTION_OPEN)
        explorer_go_back(explorer);
    return true;
}

static const char *row_text(struct screen *screen, size_t row) {
    return row_at(screen, row).label;
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    (void)screen;
    pen_cell(pen, STYLE_STRONG, "Weight", WEIGHT_WIDTH);
    pen_cell(pen, STYLE_STRONG, "Share", SHARE_WIDTH);
    list_bar(pen, 0);
    pen_string(pen, STYLE_STRONG, "    Thread");
    pen_trail(pen, STYLE_FAINT, "before filters");
}

static void draw_row(struct screen *screen, size_t at, struct pen *pen) {
    const struct thread_totals *totals = screen->state;
    struct thread_total row = row_at(screen, at);
    const struct subset *subset = screen->explorer->figures->subset;
    const struct profile *profile = subset->profile;
    double percent = totals->magnitude > 0 ? 100 * row.weight / totals->magnitude : 0;
    bool narrowed = explorer_request(screen->explorer)->selection.threads.len;
    bool marked = at ? narrowed && subset->thread_selected[row.id] : !narrowed;
    pen_cell(pen, STYLE_PLAIN, number_weight(row.weight, subset->weight->unit).text, WEIGHT_WIDTH);
    pen_cell(pen, STYLE_PLAIN, number_percent(percent).text, SHARE_WIDTH);
    list_bar(pen, percent);
    pen_string(pen, STYLE_ACCENT, marked ? "  ✓ " : "    ");
    list_name(screen, pen, row.label,
              profile_string(profile, profile->threads.items[row.id].process));
}

const struct screen_ops threads_screen = {
    .title = "Threads",
    .hints = "Enter only this,Space add or remove,/ search,Esc back",
    .state_size = sizeof(struct thread_totals),
    .build = build,
    .release = release,
    .act = act,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_text = row_text,
};
