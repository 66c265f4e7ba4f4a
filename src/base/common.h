// The standard types and the few compiler extensions that every file uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Calls `drop(&variable)` when the variable leaves its scope. Initialise it at its declaration.
#define SCOPED(drop) __attribute__((cleanup(drop)))
#define PRINTF_LIKE(format_at, rest_at) __attribute__((format(printf, format_at, rest_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// -1, 0 or 1, for sort callbacks.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Declares the index of one table. As an enum it is a plain uint32_t to the processor, while the
// compiler refuses to assign it to an id of another table, or to compare the two.
#define ID_TYPE(name) typedef enum { name##_none } name

static inline void cache_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile(""); // GCC drops calls to a function whose only effect is a prefetch
}
