// Counted allocation. Nothing here returns NULL: when memory runs out or passes the limit, the
// handler ends the process, so that callers need no failure path for every push and copy.
#pragma once

#include "base/common.h"

#include <string.h>

// `over_limit` tells the limit from a refusal by the system. Must not return or allocate.
typedef void memory_handler(bool over_limit);

// Process-wide. A limit of 0 means none; without a handler, exhaustion aborts.
void memory_configure(uint64_t limit, memory_handler *handler);
uint64_t memory_limit(void); // UINT64_MAX if there is none
// Whether tables of this size are worth spending time on, to hold fewer of them at once.
bool memory_is_huge(size_t bytes);

// For a library that reports an allocation failure of its own.
_Noreturn void memory_exhausted(void);

// libdw and libelf show a failed allocation only in errno, and libdw sometimes crashes on one.
// Put this before calls to them: it clears errno, and until its scope ends ENOMEM on this thread
// counts as such a failure. Anywhere else ENOMEM may be left over from a call that recovered.
#define WATCH_LIBRARY_ALLOCATIONS                                                                  \
    SCOPED(memory_watch_end) __attribute__((unused)) bool outer_watch = memory_watch_begin()
// Whether an allocation has failed inside the present watch. Async-signal-safe.
bool memory_failed_in_library(void);
// Call after a watched library has failed: ends the process if the cause was a lack of memory.
void memory_check_library(void);
// For the macro.
bool memory_watch_begin(void);
void memory_watch_end(const bool *outer_watch);

__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
// The copy has a NUL after it.
__attribute__((returns_nonnull)) void *memory_copy(const void *bytes, size_t len);
void memory_free(void *block);
// Returns freed small blocks to the system, since large blocks cannot reuse them. It is slow.
void memory_return_freed(void);

// For SCOPED: takes the address of any pointer that came from this allocator. Inline, or the
// address escapes, and a loop must load the pointer again after each byte that it stores.
static inline void memory_drop(void *pointer_address) {
    void *block;
    memcpy(&block, pointer_address, sizeof block);
    memory_free(block);
}

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_alloc(count, sizeof(type)))
#define NEW_ZEROED(type, count) ((type *)memory_zeroed(count, sizeof(type)))
// Marks a local pointer that is freed with its scope.
#define OWNED SCOPED(memory_drop)
