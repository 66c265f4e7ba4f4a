// Telling folded stacks from other text, and Austin's from other folded stacks.
#pragma once

#include "read/folded/lines.h"

bool folded_sniff(struct text head, bool whole);

// The texts are parts of the head, and are empty where the file does not say.
struct austin_header {
    bool is_austin, has_line_markers;
    enum count_form form;
    struct text version, mode;
    double interval; // microseconds
};

struct austin_header austin_read_header(struct text head);
