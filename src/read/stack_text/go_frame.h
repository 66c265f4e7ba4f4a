// A frame as Go's texts give it.
#pragma once

#include "read/builder.h"

// `place` is "file:line".
frame_id go_frame(struct builder *builder, struct text name, struct text place, uint16_t flags);
// "0x4dcd93  name+0x13  file:line", or the address alone. 0 if it is neither.
frame_id go_frame_of_line(struct builder *builder, struct text spelled);
