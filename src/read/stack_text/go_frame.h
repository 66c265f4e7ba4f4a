// A frame as Go's texts give it.
#pragma once

#include "read/builder.h"

// `place` is "file:line".
frame_id go_frame(struct builder *builder, struct text name, struct text place, uint16_t flags);
