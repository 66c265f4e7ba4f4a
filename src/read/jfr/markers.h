// Events that are not samples: pauses and the application's own events as markers, and periodic
// statistics as counters.
#pragma once

#include "read/jfr/survey.h"

// `origin` is the time, in nanoseconds since 1970, from which the file's samples count.
void jfr_add_markers(struct jfr_chunk *chunk, const struct jfr_survey *survey,
                     struct builder *builder, uint64_t origin);
