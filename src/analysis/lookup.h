// Finding the one function that a user means.
#pragma once

#include "analysis/totals.h"

// The one function of the subset that `wanted` names: exactly, as any output printed it, as the
// last part of a name, or as a unique part of one. Otherwise 0, with a usage error that lists
// candidates or near names. It frees `totals`, which are the subset's by function.
function_id lookup_function(const struct subset *subset, struct totals totals, const char *wanted,
                            struct error *err);

// The same where `shown` hides some functions of `whole`. One of those is meant if nothing that is
// shown fits, or if it fits exactly and those that are shown only in part.
function_id lookup_function_or_hidden(const struct subset *shown, struct totals totals,
                                      const struct subset *whole, const char *wanted,
                                      bool *is_hidden, struct error *err);
