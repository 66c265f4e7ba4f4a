// A thread's events are nearly in order: mostly a parent only has to move ahead of its children.
// This merge sort touches just the items where two runs overlap, so it then takes linear time.
#include "read/chrome/trace.h"

typedef bool item_order(const void *a, const void *b); // whether `a` must come before `b`

// Merges the sorted runs on either side of `middle`.
static ALWAYS_INLINE void merge_overlap(const char *start, char *middle, char *end, size_t size,
                                        item_order *is_before, struct buffer *spare) {
    char *out = middle;
    while (out > start && is_before(middle, out - size))
        out -= size;
    if (out == middle)
        return;
    buffer_truncate(spare, 0);
    buffer_add(spare, text_between(out, middle));
    const char *left = spare->data;
    const char *left_end = left + spare->len;
    for (const char *right = middle; left < left_end; out += size) {
        const char **first = right < end && is_before(right, left) ? &right : &left;
        memcpy(out, *first, size);
        *first += size;
    }
}

static ALWAYS_INLINE void sort_nearly_sorted(void *items, size_t count, size_t size,
                                             item_order *is_before) {
    enum { SHORT_RUN = 16 };
    LOCAL_BUFFER(spare);
    char *bytes = items;
    size_t len = count * size;
    for (size_t at = size; at < len; at += size) {
        char item[sizeof(struct trace_span)];
        const char *start = bytes + at - at % (SHORT_RUN * size);
        char *place = bytes + at;
        memcpy(item, place, size);
        for (; place > start && is_before(item, place - size); place -= size)
            memcpy(place, place - size, size);
        memcpy(place, item, size);
    }
    for (size_t run = SHORT_RUN * size; run < len; run *= 2)
        for (size_t at = 0; at + run < len; at += 2 * run)
            merge_overlap(bytes + at, bytes + at + run, bytes + MIN(at + 2 * run, len), size,
                          is_before, &spare);
}

// Of two that start together, the longer is the parent.
static bool span_is_before(const void *left, const void *right) {
    struct trace_span a, b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    return a.start != b.start ? a.start < b.start : a.end > b.end;
}

static bool edge_is_before(const void *left, const void *right) {
    struct call_event a, b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    return a.time < b.time;
}

void trace_sort_spans(trace_span_vector *spans) {
    sort_nearly_sorted(spans->items, spans->len, sizeof *spans->items, span_is_before);
}

void trace_sort_edges(call_event_vector *edges) {
    sort_nearly_sorted(edges->items, edges->len, sizeof *edges->items, edge_is_before);
}
