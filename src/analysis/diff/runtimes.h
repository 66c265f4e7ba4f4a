// What a diff must know of language runtimes and benchmark harnesses.
#pragma once

#include "model/profile.h"

// A pattern for the functions that only interrupt others, and are sampled in their place by
// chance. NULL if the profile has none.
const char *runtime_interruption(const struct profile *profile);

// Repeats a benchmark until a set time is up, unless it is told otherwise.
struct harness {
    const char *function; // how the name of one of its own starts
    const char *name;
    const char *advice; // how to fix the number of iterations
};

// NULL if the profile shows none.
const struct harness *runtime_harness(const struct profile *profile);
