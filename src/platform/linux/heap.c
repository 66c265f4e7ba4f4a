#include "base/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, ALIGNED_BYTES_MAX = 32 << 20 };

// The kernel gives huge pages only to the aligned part of a block. In a block of a few such pages
// the unaligned ends are a large share; in a larger one they do not matter.
static bool is_worth_aligning(size_t bytes) {
    return bytes >= HUGE_PAGE_BYTES && bytes <= ALIGNED_BYTES_MAX;
}

void *heap_allocate(size_t bytes) {
    return is_worth_aligning(bytes) ? memalign(HUGE_PAGE_BYTES, bytes) : malloc(bytes);
}

void *heap_allocate_zeroed(size_t bytes) {
    if (!is_worth_aligning(bytes))
        return calloc(1, bytes);
    void *block = heap_allocate(bytes);
    if (!block)
        return NULL;
    heap_prefer_huge_pages(block, heap_block_size(block)); // before its pages are first touched
    return memset(block, 0, bytes);
}

size_t heap_block_size(void *block) {
    return malloc_usable_size(block);
}

// Large tables are visited at random, which is slower with small pages. The advice starts at the
// block's first page: advising only a part would split the mapping, and realloc would have to copy.
void heap_prefer_huge_pages(void *block, size_t size) {
    if (size < HUGE_PAGE_BYTES)
        return;
    size_t before = (uintptr_t)block % (uintptr_t)getpagesize();
    madvise((char *)block - before, size + before, MADV_HUGEPAGE);
}

void heap_trim(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void heap_keep_freed(void) {
#ifdef __GLIBC__
    enum { MMAP_THRESHOLD_MAX = 4 * sizeof(long) << 20, KEPT_AT_THE_END = 128 << 20 };
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_MAX);
    mallopt(M_TRIM_THRESHOLD, KEPT_AT_THE_END);
#endif
}
