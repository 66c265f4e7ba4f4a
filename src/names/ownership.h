// Telling a program's own code from standard libraries, runtimes and dependencies, for --mine.
#pragma once

#include "model/profile.h"

// By function id. The caller frees it.
bool *ownership_of_functions(const struct profile *profile);

// Part of the system, of a language runtime or of an installed package.
bool ownership_is_system_library(const struct profile *profile, library_id id);
