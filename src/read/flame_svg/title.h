// The tooltip of a box, which has its whole name and its count.
#pragma once

#include "read/units.h"

struct title {
    struct text name, origin;
    double count;
    struct spelled_unit unit;
    bool is_own; // profq wrote it
    bool is_differential;
    // 2 for `all (N samples, 100%)`, and 1 with `100.00%`, which a function called `all` may have.
    uint8_t root_likelihood;
};

// False for a text that has no count.
bool title_parse(struct text text, struct title *title);
