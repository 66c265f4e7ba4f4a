// Telling a program's own code from standard libraries, runtimes and dependencies, for --mine.
#pragma once

#include "model/profile.h"

// By function id: what the profile's `own_prefixes` claim, or without any a guess. The caller frees
// it.
bool *ownership_of_functions(const struct profile *profile);

// Sets `own[function]` where the package or qualified name starts with the prefix, in whole words,
// or the source path has it as a folder. Returns whether there is any such function.
bool ownership_claim(const struct profile *profile, struct text prefix, bool *own);

// Part of the system, of a language runtime or of an installed package.
bool ownership_is_system_library(const struct profile *profile, library_id id);
