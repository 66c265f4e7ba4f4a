// A frame of the SVG in words.
#pragma once

#include "base/buffer.h"
#include "output/flame/frames.h"

// Appends lines of escaped markup. `whole` is the root's width.
void tooltip_add(struct buffer *out, const struct flame *flame, const struct flame_frame *frame,
                 double whole);
