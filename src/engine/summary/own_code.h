// The program's own code, as --mine sees it.
#pragma once

#include "analysis/charges.h"
#include "engine/ranking.h"

struct own_code {
    bool *functions;        // by id
    struct charges charged; // by the weight that they and the library code under them take
    // Of the stacks without own code: the function that most of them end in, or 0.
    function_id leads_the_rest;
    bool tells; // something that the ranking by self weight does not; set by own_code_weigh
};

struct own_code own_code_find(const struct query *query);
// `functions` is the ranking by self weight.
void own_code_weigh(struct own_code *own, const struct query *query,
                    const struct ranking *functions);
void own_code_free(struct own_code *own);
