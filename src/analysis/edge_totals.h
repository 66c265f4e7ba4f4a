// Totals and calls from the edges of a call graph, for a subset that has `edge_weights`.
#pragma once

#include "analysis/calls.h"
#include "analysis/grouping_key.h"

// By group; the caller frees it. `groups` has one for each frame from the first on, as a call graph
// has no inlined frames. A group that is one whole function has that function's total. Any
// other has its self weight and the calls that leave it, which is too high if they lead back in;
// but never more than its functions together, the calls that enter it, or the profile.
double *edge_totals_by_group(const struct subset *subset, const uint32_t *groups, size_t count);
double edge_totals_of_function(const struct subset *subset, function_id function);
struct calls edge_totals_calls(const struct subset *subset, function_id function);

// These warn of figures that may be too high, and accept any subset. `matched` is by function.
void edge_totals_check_budget(const struct subset *subset, const bool *matched, const char *pattern,
                              struct warnings *warnings);
void edge_totals_check_grouping(const struct subset *subset, enum group_by by,
                                struct warnings *warnings);
void edge_totals_check_calls(const struct subset *subset, function_id function,
                             struct warnings *warnings);
