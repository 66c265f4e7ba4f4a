// The state of the explorer, and the interface that each screen fills in.
#pragma once

#include "tui/actions.h"
#include "tui/canvas.h"
#include "tui/explorer.h"
#include "tui/figures.h"

// Where a cursor is, in terms that outlast a change of filters or weight.
struct bookmark {
    u64_vector path; // keys: of the row, or of each function on the way to a node
    size_t row;      // for when the key is gone
    size_t zoom;     // how much of the path a flame graph is zoomed to
};

struct screen {
    const struct screen_ops *ops;
    struct explorer *explorer;
    void *state;
    bool built;                       // for the present figures
    struct bookmark bookmark;         // to return to when it is next built
    size_t row_count, cursor, scroll; // of a list
};

// A screen is a list of rows unless it has its own `draw`. Any but `build` may be NULL.
struct screen_ops {
    const char *title;
    const char *hints; // "key meaning", separated by commas
    size_t state_size; // zeroed at first
    size_t extra_room; // columns that its rows want more than others' before weights are shown
    bool has_subject;  // it is about the function that was selected when it was opened
    bool is_text;      // it has no cursor, and is built anew for each width

    // Derives the rows from the explorer's figures, and puts the cursor at the screen's bookmark.
    void (*build)(struct screen *screen);
    void (*release)(void *state);
    // False leaves the action to the list, and then to the explorer.
    bool (*act)(struct screen *screen, enum action action);
    void (*spell)(struct screen *screen, struct screen_command *command);

    void (*draw_heading)(struct screen *screen, struct pen *pen);
    void (*draw_row)(struct screen *screen, size_t row, struct pen *pen);
    function_id (*row_function)(struct screen *screen, size_t row);
    const char *(*row_text)(struct screen *screen, size_t row); // else its function's label

    // These replace what a list does.
    void (*draw)(struct screen *screen);
    void (*locate)(struct screen *screen, struct bookmark *bookmark);
    // Moves to the match that is `step` on: -1, 1, or 0 to stay on one. False if there is none.
    bool (*find)(struct screen *screen, int step);
};

extern const struct screen_ops top_screen, tree_screen, inverted_screen, calls_screen, flame_screen,
    source_screen, warnings_screen, threads_screen, weights_screen, keys_screen;

// A choice, and where the user was on leaving it.
struct step {
    struct choice choice;
    enum screen_id screen;
    struct bookmark bookmark;
    uint64_t subject;
};

struct explorer {
    const struct explorer_host *host;
    struct canvas canvas;
    struct shown shown;
    struct figures *figures;
    struct figures *undo_figures; // of the step before, if the host can take the last one back
    VECTOR(struct step) steps;    // the last is in force
    struct arena choice_text;     // what the steps point to

    struct screen screens[SCREEN_COUNT];
    enum screen_id current;
    enum screen_id tab, earlier_tab; // the last two screens with a tab
    uint64_t subject;                // a function's key
    struct area {
        size_t top, height, width;
    } body;

    enum action prompt; // what the line being typed is for, or ACTION_NONE
    struct buffer typed;
    struct bookmark search_start;
    struct buffer search;
    bool *matches; // by function id; made on demand

    struct buffer message; // shown until the next key
    bool message_is_problem;
    bool ended;
};

// Takes a zeroed explorer, which must not move.
void explorer_init(struct explorer *explorer, const struct explorer_host *host,
                   const struct choice *first, struct shown shown);
void explorer_free(struct explorer *explorer);

// The screen, built.
struct screen *explorer_screen(struct explorer *explorer, enum screen_id id);
void explorer_show(struct explorer *explorer, enum screen_id id);
void explorer_go_back(struct explorer *explorer);
// The function under the cursor, or 0.
function_id explorer_selected(struct explorer *explorer);
// Appends the command line that gives the figures of the last screen with a tab.
void explorer_spell(struct explorer *explorer, struct buffer *out);

void explorer_say(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2, 3);
void explorer_complain(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2, 3);

// Notes where every cursor is, while the figures can still be read.
void explorer_keep_bookmarks(struct explorer *explorer);
// Starts over with another subset and its figures. Returns the earlier ones, or NULL.
struct figures *explorer_adopt(struct explorer *explorer, struct shown shown,
                               struct figures *figures);

void screen_locate(struct screen *screen, struct bookmark *bookmark);
// Has the screen built again, with its cursor there.
void screen_return_to(struct screen *screen, const struct bookmark *bookmark);

static inline const struct choice *explorer_choice(const struct explorer *explorer) {
    return &VECTOR_LAST(&explorer->steps).choice;
}
