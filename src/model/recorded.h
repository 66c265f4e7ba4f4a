// Files that `profq record` wrote have every thread, and a weight `wall` with all of its time.
#pragma once

#include "model/profile.h"

#define RECORDER_NAME "profq record"

// Whether the profile is of one such file.
static inline bool profile_is_recorded(const struct profile *profile) {
    return profile->sources.len == 1 &&
           text_starts_with(profile_text(profile, profile->sources.items[0].producer),
                            RECORDER_NAME);
}
