#include "base/vector.h"

#include <string.h>

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    *capacity = MAX(MAX(wanted, *capacity * 2), 8);
    return memory_resize(items, *capacity, size);
}

void vector_zero_tail(void *items, size_t *len, size_t wanted, size_t size) {
    memset((char *)items + *len * size, 0, (wanted - *len) * size);
    *len = wanted;
}

void vector_free(void *vector) {
    memory_drop(vector); // `items` comes first in every vector
    memset(vector, 0, sizeof(u32_vector));
}

struct sorter {
    size_t size;
    sort_compare *compare;
    const void *context;
};

static void merge_runs(const struct sorter *sorter, const char *left, const char *middle,
                       const char *end, char *out) {
    const char *right = middle;
    while (left < middle && right < end) {
        const char **lesser = sorter->compare(left, right, sorter->context) <= 0 ? &left : &right;
        memcpy(out, *lesser, sorter->size);
        *lesser += sorter->size;
        out += sorter->size;
    }
    memcpy(out, left, (size_t)(middle - left));
    memcpy(out + (middle - left), right, (size_t)(end - right));
}

void sort_items(void *items, size_t count, size_t size, sort_compare *compare,
                const void *context) {
    if (count < 2)
        return;
    const struct sorter sorter = {size, compare, context};
    size_t bytes = count * size;
    max_align_t small[32]; // most lists are short, and would take longer to allocate than to sort
    OWNED char *spare = bytes > sizeof small ? memory_alloc(count, size) : NULL;
    char *from = items;
    char *to = spare ? spare : (char *)small;
    for (size_t run = size; run < bytes; run *= 2) {
        for (size_t at = 0; at < bytes; at += 2 * run)
            merge_runs(&sorter, from + at, from + MIN(at + run, bytes),
                       from + MIN(at + 2 * run, bytes), to + at);
        char *merged = to;
        to = from;
        from = merged;
    }
    if (from != items)
        memcpy(items, from, bytes);
}

int compare_doubles(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(*(const double *)a, *(const double *)b);
}
