#include "base/memory.h"

#include "base/heap.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static uint64_t byte_limit;
static memory_handler *on_exhaustion;
static _Atomic int64_t bytes_in_use;
static _Thread_local volatile bool watching; // volatile, as a signal handler reads it

void memory_configure(uint64_t limit, memory_handler *handler) {
    byte_limit = limit;
    on_exhaustion = handler;
}

uint64_t memory_limit(void) {
    return byte_limit ? byte_limit : UINT64_MAX;
}

bool memory_is_huge(size_t bytes) {
    enum { HUGE_BYTES = 16 << 20, HUGE_PART_OF_LIMIT = 32 };
    return bytes > MIN(HUGE_BYTES, memory_limit() / HUGE_PART_OF_LIMIT);
}

static _Noreturn void give_up(bool over_limit) {
    if (on_exhaustion)
        on_exhaustion(over_limit);
    abort();
}

void memory_exhausted(void) {
    give_up(false);
}

bool memory_watch_begin(void) {
    bool outer_watch = watching;
    errno = 0;
    watching = true;
    return outer_watch;
}

void memory_watch_end(const bool *outer_watch) {
    watching = *outer_watch;
}

bool memory_failed_in_library(void) {
    return watching && errno == ENOMEM;
}

void memory_check_library(void) {
    if (memory_failed_in_library())
        give_up(false);
}

static size_t permitted_size(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        give_up(false);
    int64_t in_use = atomic_load_explicit(&bytes_in_use, memory_order_relaxed);
    if (byte_limit && (uint64_t)in_use + bytes > byte_limit)
        give_up(true);
    return MAX(bytes, 1);
}

// Adds the block to the bytes in use, or with a `sign` of -1 takes it off. Returns its size.
static size_t count_block(void *block, int64_t sign) {
    size_t bytes = heap_block_size(block);
    atomic_fetch_add_explicit(&bytes_in_use, sign * (int64_t)bytes, memory_order_relaxed);
    return bytes;
}

// Restores errno, in which malloc and madvise can leave ENOMEM although the block was granted.
static void *accept_block(void *block, int earlier_errno) {
    if (!block)
        give_up(false);
    heap_prefer_huge_pages(block, count_block(block, 1));
    errno = earlier_errno;
    return block;
}

void *memory_alloc(size_t count, size_t size) {
    int earlier_errno = errno;
    return accept_block(heap_allocate(permitted_size(count, size)), earlier_errno);
}

void *memory_zeroed(size_t count, size_t size) {
    int earlier_errno = errno;
    return accept_block(heap_allocate_zeroed(permitted_size(count, size)), earlier_errno);
}

void *memory_resize(void *block, size_t count, size_t size) {
    count_block(block, -1);
    int earlier_errno = errno;
    return accept_block(realloc(block, permitted_size(count, size)), earlier_errno);
}

void *memory_copy(const void *bytes, size_t len) {
    char *copy = memory_alloc(len + 1, 1);
    if (len)
        memcpy(copy, bytes, len);
    copy[len] = '\0';
    return copy;
}

void memory_free(void *block) {
    if (!block)
        return;
    count_block(block, -1);
    free(block);
}

void memory_return_freed(void) {
    heap_trim();
}
