// A flame graph as one interactive HTML file that needs nothing else.
#pragma once

#include "io/sink.h"
#include "output/flame/flame.h"

// See pruning_apply for `max_frames`. With 0, all slices of time are kept too.
void flame_write_page(const struct flame *flame, size_t max_frames, struct sink *out);
