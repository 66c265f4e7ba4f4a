// Finding functions by a regular expression.
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "model/profile.h"

// Sets `matched[function]` for each function whose name the pattern matches; a pattern with '!'
// may also match "library!name". False if there is none, or on an error. `what` names the option.
bool pattern_match_functions(const struct profile *profile, const char *pattern, const char *what,
                             const struct limits *limits, bool *matched, struct error *err);
// Warns that a pattern matched nothing, with the names that come near.
void pattern_warn_unmatched(const struct profile *profile, const char *pattern, const char *what,
                            struct warnings *warnings);
