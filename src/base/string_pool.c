#include "base/string_pool.h"

#include "base/buffer.h"

static string_id find(struct string_pool *pool, struct text text, uint64_t hash,
                      struct hash_probe *probe) {
    *probe = hash_index_probe(&pool->index, hash);
    string_id id;
    while ((id = hash_probe_next(probe)) && !text_equal(pool->texts.items[id], text))
        continue;
    return id;
}

static string_id add(struct string_pool *pool, struct text text, struct hash_probe *probe) {
    VECTOR_EXTEND(&pool->texts, 1);
    string_id id = (string_id)pool->texts.len;
    VECTOR_PUSH(&pool->texts, (struct text){arena_copy(&pool->bytes, text), text.len});
    hash_probe_insert(probe, id);
    pool->longest = MAX(pool->longest, text.len);
    return id;
}

static string_id intern_without_nuls(struct string_pool *pool, struct text text) {
    LOCAL_BUFFER(visible);
    for (struct text part; text_split(&text, '\0', &part);) {
        buffer_add(&visible, part);
        buffer_add_string(&visible, text.data ? "\u2400" : "");
    }
    struct hash_probe probe;
    string_id id = find(pool, buffer_text(&visible), hash_bytes(visible.data, visible.len), &probe);
    return id ? id : add(pool, buffer_text(&visible), &probe);
}

string_id string_pool_intern_hashed(struct string_pool *pool, struct text text, uint64_t hash) {
    struct hash_probe probe;
    string_id id = find(pool, text, hash, &probe);
    if (id)
        return id;
    return memchr(text.data, '\0', text.len) ? intern_without_nuls(pool, text)
                                             : add(pool, text, &probe);
}

string_id string_pool_intern(struct string_pool *pool, struct text text) {
    return text.len ? string_pool_intern_hashed(pool, text, hash_bytes(text.data, text.len)) : 0;
}

void string_pool_free(struct string_pool *pool) {
    vector_free(&pool->texts);
    hash_index_free(&pool->index);
    arena_free(&pool->bytes);
    pool->longest = 0;
}
