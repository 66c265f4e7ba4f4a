// Bytes that are kept in a temporary file instead of in memory.
#pragma once

#include "base/text.h"

struct spill;

struct spill *spill_new(void);
void spill_drop(struct spill **spill); // *spill may be NULL

// False if there is no file or no room in it; the caller then keeps the bytes.
bool spill_add(struct spill *spill, struct text bytes, uint64_t *place);

// The bytes of one spill_add, aligned for any type and valid until the next call.
void *spill_read(struct spill *spill, uint64_t place, size_t len);
