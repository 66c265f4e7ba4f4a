// One spelling for a source file's path, however each unit of a program reached it.
#pragma once

#include "base/buffer.h"

// Follows `more` from `path`, resolving "." and ".." by their text. An absolute one replaces it.
void path_append(struct buffer *path, struct text more);
