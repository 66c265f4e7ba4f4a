// Drawing the explorer: the tabs and the scope above the screen, and the command and status below
// it.
#pragma once

#include "tui/state.h"

void layout_draw(struct explorer *explorer);
// Shows at once, in the status line, what is about to take time.
void layout_show_busy(struct explorer *explorer, const char *doing);
