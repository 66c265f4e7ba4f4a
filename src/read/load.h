// From files to one symbolized profile.
#pragma once

#include "read/options.h"
#include "symbols/for_readers.h"

// Adds the files up. The result is frozen, and every frame has a function. NULL sets `err`.
struct profile *profile_load(const char *const *paths, size_t count,
                             const struct read_options *options, struct naming *naming,
                             struct error *err);

// The same for one input that is already open, and whose error it sets.
struct profile *profile_load_input(struct input *in, const struct read_options *options,
                                   struct naming *naming);
