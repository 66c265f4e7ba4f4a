#pragma once

#include "io/input.h"

// Moves on to an offset within a plain file, without reading what lies between.
void input_seek_forward(struct input *in, uint64_t offset);
