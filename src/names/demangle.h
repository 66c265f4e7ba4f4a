// Native names as people read them.
#pragma once

#include "base/buffer.h"

// Demangles a Rust (legacy or v0) or C++ symbol, and drops Rust's ::h<hash> and .llvm.N. Any other
// name is returned as it is. The result points into `symbol` or `scratch`. Safe on any thread.
struct text demangle(struct text symbol, struct buffer *scratch);
