// Finding functions by a regular expression, or by a name as it was shown.
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "model/profile.h"

// Refuses what is neither a regular expression nor like a name. `what` names the option.
bool pattern_check(const char *pattern, const char *what, const struct limits *limits,
                   struct error *err);

// Sets `matched[function]` for each function that may be shown as the pattern's very text, or in
// whose full name it is found; failing both, in whose short name. A pattern with '!' may also match
// "library!name". False if there is none, or on an error.
bool pattern_match_functions(const struct profile *profile, const char *pattern, const char *what,
                             const struct limits *limits, bool *matched, struct error *err);
// Warns that a pattern matched nothing, with the names that come near.
void pattern_warn_unmatched(const struct profile *profile, const char *pattern, const char *what,
                            struct warnings *warnings);
