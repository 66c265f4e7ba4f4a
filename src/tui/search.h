// Searching for a part of a name. Case matters only if the search has a capital letter.
#pragma once

#include "tui/state.h"

// False while there is no search.
bool search_matches(const struct explorer *explorer, const char *text);
// By function id: whether its label matches.
const bool *search_functions(struct explorer *explorer);

// Notes where the cursor is, for search_change to start from.
void search_begin(struct explorer *explorer);
// Goes to the first match. An empty text ends the search, and leaves the cursor where it began.
void search_change(struct explorer *explorer, struct text text);
void search_step(struct explorer *explorer, int step);
