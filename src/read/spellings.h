// A text format repeats the same few frames millions of times. Each worker keeps one copy of every
// piece of text it meets, so the merge works out what a piece means only once. Zeroed is empty.
#pragma once

#include "base/arena.h"
#include "base/hash.h"

// Never moves, so the merge can use it while the worker adds others.
struct spelling {
    size_t len;
    uint32_t meaning; // for the merge alone; 0 at first
    char bytes[];
};

struct spellings {
    bool differ_at_ends; // nearly always, so that their middles need no hashing
    struct spelling_slot {
        uint64_t hash;
        struct spelling *spelling;
    } * slots;
    size_t capacity, len;
    struct arena arena;
};

struct spelling *spellings_intern(struct spellings *spellings, struct text text);
// The same for many, and faster, since it waits for memory once for a batch. A text whose `data` is
// NULL gives NULL.
void spellings_intern_all(struct spellings *spellings, const struct text *texts, size_t count,
                          struct spelling **out);
void spellings_free(struct spellings *spellings);

static inline struct text spelling_text(const struct spelling *spelling) {
    return (struct text){spelling->bytes, spelling->len};
}
