// Changing filters and weight, and undoing that. A change that fails leaves a complaint.
#pragma once

#include "tui/state.h"

// `action` is ACTION_FOCUS, ACTION_HIDE, ACTION_IGNORE or ACTION_ROOT.
void choices_add_pattern(struct explorer *explorer, enum action action, const char *pattern);
void choices_add_selected(struct explorer *explorer, enum action action);
void choices_toggle_mine(struct explorer *explorer);
// The words are those of --thread; none is all threads.
bool choices_set_threads(struct explorer *explorer, const string_vector *words);
bool choices_set_weight(struct explorer *explorer, const char *name);
// The range's text must be in the explorer's `selection_text`. A zeroed range is all time.
bool choices_set_time(struct explorer *explorer, struct time_range range);
void choices_undo(struct explorer *explorer);
