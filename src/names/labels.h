// Function names for people: short, with "library!" for code outside the main binary, and each
// different from all others in the profile, so that any of them can be typed back in.
#pragma once

#include "model/profile.h"

struct labels {
    const char **of_function; // by id
    struct arena text;
};

// With `full`, generics and argument lists stay.
struct labels labels_make(const struct profile *profile, bool full);
void labels_free(struct labels *labels);

// The library to write before the function's name, or NULL.
const char *label_library(const struct profile *profile, function_id id);
