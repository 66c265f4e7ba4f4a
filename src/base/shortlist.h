// Keeps the first few of many indexes in some order, at little more than one comparison each.
#pragma once

#include "base/vector.h"

// Set `limit`, `compare` and `context`, and zero the rest. `compare` gets pointers to uint32_t.
struct shortlist {
    size_t limit; // 0 keeps all
    sort_compare *compare;
    const void *context;
    size_t offered;
    bool trimmed; // the first `limit` kept are in order
    u32_vector kept;
};

// Returns the indexes in order, which the caller frees.
static inline u32_vector shortlist_finish(struct shortlist *list) {
    VECTOR_SORT(&list->kept, list->compare, list->context);
    list->trimmed = list->limit && list->kept.len >= list->limit;
    if (list->trimmed)
        list->kept.len = list->limit;
    return list->kept;
}

static inline void shortlist_offer(struct shortlist *list, uint32_t index) {
    list->offered++;
    if (list->trimmed &&
        list->compare(&index, &list->kept.items[list->limit - 1], list->context) >= 0)
        return;
    VECTOR_PUSH(&list->kept, index);
    if (list->limit && list->kept.len / 2 >= list->limit)
        shortlist_finish(list);
}
