// Names a function from its original source. A map's own name for that place may be missing, or be
// that of a parameter.
#pragma once

#include "base/buffer.h"
#include "symbols/source_map/tokens.h"

// `at` is anywhere from the first word of a function's declaration to its first parameter, since
// each bundler maps it to another. Returns where V8 would say that the function starts, or NULL if
// there is none. Appends the name that V8 would give it, which is nothing for an anonymous one.
const char *function_head_read(const struct tokens *tokens, const char *at, struct buffer *name);
