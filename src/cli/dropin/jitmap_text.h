// The two files that jitmap writes.
#pragma once

#include "engine/dropin/jitmap_stacks.h"
#include "io/sink.h"

// As folded stacks.
void mapped_stacks_write(const struct mapped_stacks *stacks, struct sink *out);
// The assembly dump, with each instruction's count.
void mapped_stacks_write_listing(const struct mapped_stacks *stacks, struct sink *out);
