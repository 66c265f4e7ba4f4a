// What base/memory.c needs from the system beyond standard C. platform/heap.c implements it.
#pragma once

#include "base/common.h"

// As malloc and calloc, but placed to suit huge pages. realloc and free accept the blocks.
void *heap_allocate(size_t bytes);
void *heap_allocate_zeroed(size_t bytes);

// The bytes that a block from malloc really occupies. 0 for NULL.
size_t heap_block_size(void *block);
// Asks for huge pages if the block is large enough. `size` is from heap_block_size.
void heap_prefer_huge_pages(void *block, size_t size);
// Returns free memory to the system.
void heap_trim(void);
// From now on large freed blocks wait for reuse until then, since fresh pages must be cleared.
void heap_keep_freed(void);
