// Choosing threads. Weights are those of the whole profile, whatever the filters are.
#include "model/numbers.h"
#include "tui/choices.h"
#include "tui/list.h"

#include <math.h>

enum { WEIGHT_WIDTH = 11, SHARE_WIDTH = 8 };

struct thread_row {
    thread_id id;
    const char *label;
    double weight;
};

struct threads {
    VECTOR(struct thread_row) rows; // the first stands for all
    double magnitude;
    struct arena labels;
};

static void release(void *state) {
    struct threads *threads = state;
    vector_free(&threads->rows);
    arena_free(&threads->labels);
}

static int compare_rows(const void *a, const void *b, const void *context) {
    (void)context;
    const struct thread_row *first = a, *second = b;
    int order = COMPARE(fabs(second->weight), fabs(first->weight));
    return order ? order : strcmp(first->label, second->label);
}

static void build(struct screen *screen) {
    struct threads *threads = screen->state;
    const struct profile *profile = screen->explorer->figures->profile;
    release(threads);
    *threads = (struct threads){0};
    OWNED double *weights = NEW_ZEROED(double, profile->threads.len);
    struct thread_row all = {.label = "All threads"};
    const struct row_list *weighed = &screen->explorer->shown.subset->weighed;
    for (size_t i = 0; i < weighed->len; i++) {
        weights[weighed->rows[i].thread] += weighed->weights[i];
        all.weight += weighed->weights[i];
        threads->magnitude += fabs(weighed->weights[i]);
    }
    VECTOR_PUSH(&threads->rows, all);
    for (thread_id id = 1; id < profile->threads.len; id++)
        if (weights[id] != 0)
            VECTOR_PUSH(
                &threads->rows,
                (struct thread_row){id, thread_label(profile, id, &threads->labels), weights[id]});
    sort_items(threads->rows.items + 1, threads->rows.len - 1, sizeof all, compare_rows, NULL);
    list_set_rows(screen, threads->rows.len);
}

// What --thread takes for it. Across files, a row stands for all the threads of its name.
static const char *word_for(const struct profile *profile, thread_id id) {
    const struct thread *thread = &profile->threads.items[id];
    bool by_name = !thread->tid || (thread->name && profile->sources.len > 1);
    return profile_string(profile, by_name ? thread->name : thread->tid);
}

// The words in force, with this one added or taken away.
static string_vector toggle_word(const struct explorer *explorer, const char *word) {
    const string_vector *present = &explorer_choice(explorer)->selection.threads;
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
    const struct subset *subset = explorer->shown.subset;
    OWNED bool *seen = NEW_ZEROED(bool, subset->profile->threads.len);
    size_t chosen = 0, count = 0;
    for (size_t i = 0; i < subset->weighed.len; i++) {
        thread_id id = subset->weighed.rows[i].thread;
        count += !seen[id];
        chosen += !seen[id] && subset->thread_selected[id];
        seen[id] = true;
    }
    if (chosen == count)
        explorer_say(explorer, "Showing all threads");
    else
        explorer_say(explorer, "Showing %zu of %zu threads; u undoes", chosen, count);
}

static bool act(struct screen *screen, enum action action) {
    const struct threads *threads = screen->state;
    struct explorer *explorer = screen->explorer;
    if (action != ACTION_OPEN && action != ACTION_TOGGLE)
        return false;
    thread_id id = threads->rows.items[screen->cursor].id;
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
    const struct threads *threads = screen->state;
    return threads->rows.items[row].label;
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
    const struct threads *threads = screen->state;
    const struct thread_row *row = &threads->rows.items[at];
    const struct subset *subset = screen->explorer->shown.subset;
    const struct profile *profile = subset->profile;
    double percent = threads->magnitude > 0 ? 100 * row->weight / threads->magnitude : 0;
    bool narrowed = explorer_choice(screen->explorer)->selection.threads.len;
    bool marked = at ? narrowed && subset->thread_selected[row->id] : !narrowed;
    pen_cell(pen, STYLE_PLAIN, number_weight(row->weight, subset->weight->unit).text, WEIGHT_WIDTH);
    pen_cell(pen, STYLE_PLAIN, number_percent(percent).text, SHARE_WIDTH);
    list_bar(pen, percent);
    pen_string(pen, STYLE_ACCENT, marked ? "  ✓ " : "    ");
    list_name(screen, pen, row->label,
              profile_string(profile, profile->threads.items[row->id].process));
}

const struct screen_ops threads_screen = {
    .title = "Threads",
    .hints = "Enter only this,Space add or remove,/ search,Esc back",
    .state_size = sizeof(struct threads),
    .build = build,
    .release = release,
    .act = act,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_text = row_text,
};
