// The table behind costs.h.
#pragma once

#include "names/costs.h"

enum rule_reach {
    IN_LIBRARIES, // compiled code that is not known, by its source file, to be the program's own
    IN_ANY_CODE,  // any compiled code, since allocators get built into programs
    IN_SCRIPTS,   // code that is not the program's own, named as FILE:FUNCTION
};

// Short names with spaces between them. One may start or end with *, and has + for a space.
struct cost_rule {
    enum cost cost;
    enum rule_reach reach;
    const char *names;
};

extern const struct cost_rule cost_rules[];
extern const size_t cost_rule_count;
