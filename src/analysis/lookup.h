// Finding the one function that a user means.
#pragma once

#include "select/subset.h"

// The one function of the subset that `wanted` names: exactly, as any output printed it, or as a
// unique part of a name. Otherwise 0, with a usage error that lists candidates or near names.
function_id lookup_function(const struct subset *subset, const char *wanted, struct error *err);
