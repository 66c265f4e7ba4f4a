// The state of the explorer, and the interface that each screen fills in.
#pragma once

#include "engine/command_line.h"
#include "engine/figures.h"
#include "tui/actions.h"
#include "tui/canvas.h"

// Where a cursor is, in terms that outlast a change of filters or weight.
struct bookmark {
    u64_vector path; // a hash of the row's text, or the functions on the way to a node
    size_t row;      // used if the path leads nowhere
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
    size_t extra_room; // extra columns that its rows need before weights are shown too
    bool has_subject;  // it is about the function that was selected when it was opened
    bool is_text;      // it has no cursor, and is built anew for each width

    // Derives the rows from the explorer's figures, and puts the cursor at the screen's bookmark.
    void (*build)(struct screen *screen);
    void (*release)(void *state);
    // False leaves the action to the list, and then to the explorer.
    bool (*act)(struct screen *screen, enum action action);
    // Changes `command`, which starts as "top", to give the screen's figures, and appends options.
    void (*spell)(struct screen *screen, struct command_line *command, struct buffer *options);

    void (*draw_heading)(struct screen *screen, struct pen *pen);
    void (*draw_row)(struct screen *screen, size_t row, struct pen *pen);
    function_id (*row_function)(struct screen *screen, size_t row);
    const char *(*row_text)(struct screen *screen, size_t row); // else its function's label

    // These replace what a list does.
    void (*draw)(struct screen *screen);
    void (*locate)(struct screen *screen, struct bookmark *bookmark);
    // Moves to the next match (1), the previous (-1), or the next unless it is on one (0). False if
    // there is none.
    bool (*find)(struct screen *screen, int step);
};

extern const struct screen_ops top_screen, tree_screen, inverted_screen, calls_screen, flame_screen,
    source_screen, warnings_screen, timeline_screen, threads_screen, weights_screen, keys_screen;

// An entry of the undo history: a selection, and where the user was on leaving it.
struct step {
    struct selection selection;
    enum screen_id screen;
    struct bookmark bookmark;
    function_id subject;
};

struct explorer {
    struct canvas canvas;
    struct figures *figures;
    struct figures *undo_figures; // of the step before; NULL after an undo
    VECTOR(struct step) steps;    // the last is in force
    struct arena selection_text;  // what the steps point to

    struct screen screens[SCREEN_COUNT];
    enum screen_id current;
    enum screen_id tab, earlier_tab; // the last two screens with a tab
    function_id subject;             // of the screens that have one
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

// Fills a zeroed explorer, which must not move, and takes the figures over.
void explorer_init(struct explorer *explorer, struct figures *first);
void explorer_free(struct explorer *explorer);

// Builds the screen first if need be.
struct screen *explorer_screen(struct explorer *explorer, enum screen_id id);
void explorer_show(struct explorer *explorer, enum screen_id id);
void explorer_go_back(struct explorer *explorer);
// The function under the cursor, or 0.
function_id explorer_selected(struct explorer *explorer);
// Appends the command line that gives the figures of the last screen with a tab.
void explorer_spell(struct explorer *explorer, struct buffer *out);

void explorer_say(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2, 3);
void explorer_complain(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2, 3);

// Shows other figures, with every cursor as near as can be to where it was. Returns the earlier
// ones.
struct figures *explorer_adopt(struct explorer *explorer, struct figures *figures);

void screen_locate(struct screen *screen, struct bookmark *bookmark);
// Has the screen built again, with its cursor there.
void screen_return_to(struct screen *screen, const struct bookmark *bookmark);

// Its selection is the one in force.
static inline const struct request *explorer_request(const struct explorer *explorer) {
    return &explorer->figures->query.request;
}
