// Growable arrays. A zeroed vector is empty; growing one moves its items.
#pragma once

#include "base/memory.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t len, capacity;                                                                      \
    }

typedef VECTOR(uint32_t) u32_vector;
typedef VECTOR(uint64_t) u64_vector;
typedef VECTOR(double) double_vector;
typedef VECTOR(const char *) string_vector;

#define VECTOR_RESERVE(vector, wanted)                                                             \
    ((wanted) > (vector)->capacity                                                                 \
         ? (void)((vector)->items = vector_grow((vector)->items, &(vector)->capacity, wanted,      \
                                                sizeof *(vector)->items))                          \
         : (void)0)

// The value must not be read from the same vector, which may move first.
#define VECTOR_PUSH(vector, ...)                                                                   \
    (VECTOR_RESERVE(vector, (vector)->len + 1),                                                    \
     (void)((vector)->items[(vector)->len] = (__VA_ARGS__)), (void)(vector)->len++)

// Lengthens the vector to at least `wanted` items; new ones are zero.
#define VECTOR_EXTEND(vector, wanted)                                                              \
    ((wanted) > (vector)->len                                                                      \
         ? (VECTOR_RESERVE(vector, wanted),                                                        \
            vector_zero_tail((vector)->items, &(vector)->len, wanted, sizeof *(vector)->items))    \
         : (void)0)

#define VECTOR_LAST(vector) ((vector)->items[(vector)->len - 1])

// `item` points at each item in turn.
#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__(&*(vector)->items) item = (vector)->items;                                     \
         item && item < (vector)->items + (vector)->len; item++)

#define VECTOR_SORT(vector, compare, context)                                                      \
    sort_items((vector)->items, (vector)->len, sizeof *(vector)->items, compare, context)

// Frees and empties any vector. Also for SCOPED.
void vector_free(void *vector);

// Stable, so that equal items keep their order on every system. Accepts an empty array.
typedef int sort_compare(const void *a, const void *b, const void *context);
void sort_items(void *items, size_t count, size_t size, sort_compare *compare, const void *context);
sort_compare compare_doubles; // rising

// For the macros.
__attribute__((returns_nonnull)) void *vector_grow(void *items, size_t *capacity, size_t wanted,
                                                   size_t size);
void vector_zero_tail(void *items, size_t *len, size_t wanted, size_t size);
