// From files to one symbolized profile.
#pragma once

#include "read/builder.h"

// Adds the files up. The result is frozen, and every frame has a function. NULL sets `err`.
struct profile *profile_load(const char *const *paths, size_t count,
                             const struct read_options *options, struct naming *naming,
                             struct error *err);

// The same for one input that is already open, and whose error it sets.
struct profile *profile_load_input(struct input *in, const struct read_options *options,
                                   struct naming *naming);

// The two ends of a load, for samples that come from no file. Unless `read`, the profile is
// dropped.
struct builder profile_load_begin(const struct read_options *options, struct naming *naming,
                                  struct error *err);
struct profile *profile_load_finish(struct builder *builder, bool read);
