// Of the callers whose totals changed, finds those that tell something new. A change shows in every
// caller above it, so most of them only repeat what a deeper function says.
#pragma once

#include "analysis/diff/joint_tree.h"

struct caller_evidence {
    const joint_nodes *nodes;
    const struct change *rows;
    const struct estimate *totals; // by row
    size_t row_count;
    double whole_delta;
};

// Appends the rows to name, of those whose total has this verdict.
void callers_find(const struct caller_evidence *evidence, enum verdict verdict, u32_vector *named);

// Finds the caller whose total grew most, named or not, of those whose total has this verdict and
// whose work did not merely move. False if there is none.
bool callers_find_largest(const struct caller_evidence *evidence, enum verdict verdict,
                          uint32_t *row);
