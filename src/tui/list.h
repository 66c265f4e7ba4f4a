// What screens that are lists have in common: moving, scrolling, searching, and their columns.
#pragma once

#include "tui/state.h"

// How many rows fit under the heading.
size_t list_page(const struct screen *screen);
bool list_act(struct screen *screen, enum action action);
void list_draw(struct screen *screen);
void list_locate(struct screen *screen, struct bookmark *bookmark);
bool list_find(struct screen *screen, int step);

// Sets the number of rows, and moves to the one that the screen's bookmark names.
void list_set_rows(struct screen *screen, size_t count);
// Scrolls the cursor to the middle of the page.
void list_center(struct screen *screen);

// A weight and its share; on a narrow terminal, only the share.
void list_weight_heading(const struct screen *screen, struct pen *pen, const char *title,
                         bool sorted);
void list_weight(const struct screen *screen, struct pen *pen, double weight);
// Only on a wide terminal.
void list_bar(struct pen *pen, double percent);
// The rest of the row: the name, marked if the search matches it, and a note if there is room.
void list_name(struct screen *screen, struct pen *pen, const char *name, const char *note);
