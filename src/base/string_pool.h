// Interned strings: equal strings have equal ids, counted up from 1. A zeroed pool is empty.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"

ID_TYPE(string_id); // 0 is the empty string

struct string_pool {
    VECTOR(struct text) texts; // by id; may be empty while only id 0 exists
    struct hash_index index;
    struct arena bytes;
    size_t longest;
};

// Copies the text if it is new. A NUL inside it becomes U+2400, so every entry is a C string.
string_id string_pool_intern(struct string_pool *pool, struct text text);
// The same in two steps, with other work between to hide the wait for memory. Not for empty text.
static inline uint64_t string_pool_prefetch(const struct string_pool *pool, struct text text) {
    uint64_t hash = hash_bytes(text.data, text.len);
    hash_index_prefetch(&pool->index, hash);
    return hash;
}
string_id string_pool_intern_hashed(struct string_pool *pool, struct text text, uint64_t hash);
void string_pool_free(struct string_pool *pool);

// NUL-terminated, and valid as long as the pool.
static inline struct text string_pool_get(const struct string_pool *pool, string_id id) {
    return id ? pool->texts.items[id] : text_of("");
}

// One more than the highest id.
static inline size_t string_pool_count(const struct string_pool *pool) {
    return MAX(pool->texts.len, 1);
}
