// The commands that a summary suggests running next.
#pragma once

#include "analysis/calls.h"
#include "engine/ranking.h"

struct suggestion {
    const char *command; // ready for a shell
    const char *reason;
};

struct advice {
    VECTOR(struct suggestion) list;
    bool has_placeholder; // the commands say PROFILE where they cannot name the files
    struct arena text;
};

// The program's own code, as --mine sees it.
struct own_code {
    bool *functions; // by id
    // Empty unless most self weight is elsewhere: own functions, by the weight that they and the
    // library code under them take.
    call_edges charged;
};

// In both, `functions` is the ranking by self weight.
struct own_code own_code_find(const struct query *query, const struct ranking *functions);
void own_code_free(struct own_code *own);

struct advice advice_make(const struct query *query, const struct ranking *functions,
                          const struct own_code *own);
void advice_free(struct advice *advice);
