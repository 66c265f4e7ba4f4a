// There are no huge pages to ask for.
#include "base/heap.h"

#include <malloc/malloc.h>
#include <stdlib.h>

void *heap_allocate(size_t bytes) {
    return malloc(bytes);
}

void *heap_allocate_zeroed(size_t bytes) {
    return calloc(1, bytes);
}

size_t heap_block_size(void *block) {
    return malloc_size(block);
}

void heap_prefer_huge_pages(void *block, size_t size) {
    (void)block, (void)size;
}

void heap_trim(void) {
    malloc_zone_pressure_relief(NULL, 0);
}

// The allocator does so by itself.
void heap_keep_freed(void) {
}
