// The commands that a summary suggests running next.
#pragma once

#include "analysis/calls.h"
#include "cli/bridge.h"

struct suggestion {
    const char *command; // ready for a shell
    const char *reason;
};

struct advice {
    VECTOR(struct suggestion) list;
    struct arena text;
};

// The program's own code, as --mine sees it.
struct own_code {
    bool *functions; // by id
    // Empty unless most self weight is elsewhere: own functions, by the weight that they and the
    // library code under them take.
    call_edges charged;
};

struct own_code own_code_find(const struct query *query, const struct ranking *functions);
void own_code_free(struct own_code *own);

// `functions` is ranked by self weight.
struct advice advice_make(struct query *query, const struct ranking *functions,
                          const struct own_code *own);
void advice_free(struct advice *advice);
