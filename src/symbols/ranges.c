#include "symbols/ranges.h"

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };

static size_t digit_of(uint64_t number, unsigned shift) {
    return (number >> shift) % DIGIT_VALUES;
}

static void sort_by_digit(const address_ranges *from, address_ranges *to, unsigned shift) {
    size_t next[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < from->len; i++)
        next[digit_of(from->items[i].start, shift) + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        next[digit] += next[digit - 1];
    VECTOR_EXTEND(to, from->len);
    for (size_t i = 0; i < from->len; i++)
        to->items[next[digit_of(from->items[i].start, shift)]++] = from->items[i];
}

// A radix sort: the addresses of one binary differ in only three or four of their bytes.
void ranges_sort(address_ranges *ranges) {
    uint64_t differing = 0;
    for (size_t i = 1; i < ranges->len; i++)
        differing |= ranges->items[i].start ^ ranges->items[0].start;
    SCOPED(vector_free) address_ranges spare = {0};
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (!digit_of(differing, shift))
            continue;
        sort_by_digit(ranges, &spare, shift);
        address_ranges sorted = spare;
        spare = *ranges;
        *ranges = sorted;
    }
}

// Appends to `flat` the ranges that cover [from, to). `open` is a stack of the ranges that have
// started: the top one wins, and those that end are popped.
static void cover(address_ranges *flat, address_ranges *open, uint64_t from, uint64_t to) {
    while (open->len && from < to) {
        struct address_range top = VECTOR_LAST(open);
        uint64_t end = MIN(top.end, to);
        if (end > from) {
            VECTOR_PUSH(flat, (struct address_range){from, end, top.value});
            from = end;
        }
        open->len -= top.end <= to;
    }
}

void ranges_flatten(address_ranges *ranges) {
    ranges_sort(ranges);
    address_ranges flat = {0};
    SCOPED(vector_free) address_ranges open = {0};
    for (size_t first = 0, next = 0; first < ranges->len; first = next) {
        uint64_t start = ranges->items[first].start;
        while (next < ranges->len && ranges->items[next].start == start)
            next++;
        for (size_t i = next; i-- > first;)
            VECTOR_PUSH(&open, ranges->items[i]);
        cover(&flat, &open, start, next < ranges->len ? ranges->items[next].start : UINT64_MAX);
    }
    vector_free(ranges);
    *ranges = flat;
}

const struct address_range *ranges_find(const address_ranges *ranges, uint64_t address) {
    if (!ranges->len)
        return NULL;
    const struct address_range *range = ranges->items;
    for (size_t count = ranges->len, half; (half = count / 2); count -= half)
        range += range[half].start <= address ? half : 0;
    return range_holds(*range, address) ? range : NULL;
}

size_t addresses_search(const uint64_t *addresses, size_t count, uint64_t address) {
    if (!count)
        return 0;
    size_t low = 0;
    for (size_t half; (half = count / 2); count -= half)
        low += addresses[low + half - 1] < address ? half : 0;
    return low + (addresses[low] < address);
}
