// The commands that a summary suggests running next.
#pragma once

#include "engine/command_line.h"
#include "engine/summary/own_code.h"

struct advice {
    VECTOR(struct suggestion) list;
    bool has_placeholder; // the commands say PROFILE where they cannot name the files
    struct arena text;
};

// `functions` is the ranking by self weight.
struct advice advice_make(const struct query *query, const struct ranking *functions,
                          const struct own_code *own);
void advice_free(struct advice *advice);
