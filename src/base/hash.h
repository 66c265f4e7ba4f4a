// Hash functions, and two open-addressed tables. A zeroed table is empty. Neither can be iterated,
// so no output depends on hash order.
#pragma once

#include "base/common.h"

#include <string.h>

__extension__ typedef unsigned __int128 uint128;

static inline uint64_t hash_pair(uint64_t a, uint64_t b) {
    uint128 product = (uint128)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd1b54a32d192ed03U);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t hash_number(uint64_t number) {
    return hash_pair(number, 0);
}

uint64_t hash_bytes(const void *bytes, size_t len);

// Finds rows of a table that the caller keeps. Row 0 is never stored.
//
//     struct hash_probe probe = hash_index_probe(&index, hash);
//     for (uint32_t row; (row = hash_probe_next(&probe));)
//         if (same(rows[row], key)) return row;
//     hash_probe_insert(&probe, new_row);
struct hash_index {
    struct hash_slot {
        uint32_t hash, row;
    } * slots;
    size_t capacity, len;
    size_t len_max; // before it grows
};

struct hash_probe {
    struct hash_index *index;
    size_t at;
    uint32_t hash;
};

void hash_index_grow(struct hash_index *index);
// Makes room for `len` rows in one step.
void hash_index_reserve(struct hash_index *index, size_t len);
void hash_index_free(struct hash_index *index);

static inline struct hash_probe hash_index_probe(struct hash_index *index, uint64_t hash) {
    if (UNLIKELY(index->len >= index->len_max))
        hash_index_grow(index);
    return (struct hash_probe){index, (uint32_t)hash & (index->capacity - 1), (uint32_t)hash};
}

// The next row with the same hash, or 0.
static inline uint32_t hash_probe_next(struct hash_probe *probe) {
    for (;;) {
        struct hash_slot slot = probe->index->slots[probe->at];
        if (!slot.row)
            return 0;
        probe->at = (probe->at + 1) & (probe->index->capacity - 1);
        if (slot.hash == probe->hash)
            return slot.row;
    }
}

// Only after hash_probe_next returned 0, and before the index is used again.
static inline void hash_probe_insert(struct hash_probe *probe, uint32_t row) {
    probe->index->slots[probe->at] = (struct hash_slot){probe->hash, row};
    probe->index->len++;
}

// Starts loading the slot that a probe for `hash` will read first.
static inline void hash_index_prefetch(const struct hash_index *index, uint64_t hash) {
    if (index->slots)
        cache_prefetch(&index->slots[(uint32_t)hash & (index->capacity - 1)]);
}

// The row that a probe for `hash` will most likely give, or 0. For prefetching that row.
static inline uint32_t hash_index_guess(const struct hash_index *index, uint64_t hash) {
    if (!index->slots)
        return 0;
    size_t at = (uint32_t)hash & (index->capacity - 1);
    struct hash_slot first = index->slots[at],
                     second = index->slots[(at + 1) & (index->capacity - 1)];
    return first.hash == (uint32_t)hash    ? first.row
           : second.hash == (uint32_t)hash ? second.row
                                           : 0;
}

// Maps any 64-bit key to a 32-bit value, which is 0 until it is set.
struct id_map {
    struct id_slot {
        uint64_t key;
        uint32_t value;
        bool used;
    } * slots;
    size_t capacity, len;
};

void id_map_grow(struct id_map *map);
void id_map_free(struct id_map *map);

static inline struct id_slot *id_map_find(const struct id_map *map, uint64_t key) {
    size_t at = hash_number(key) & (map->capacity - 1);
    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static inline uint32_t id_map_get(const struct id_map *map, uint64_t key) {
    return map->slots ? id_map_find(map, key)->value : 0;
}

// The key's value, to read or set. Valid until the next call.
static inline uint32_t *id_map_at(struct id_map *map, uint64_t key) {
    if (UNLIKELY(map->len * 8 >= map->capacity * 5))
        id_map_grow(map);
    struct id_slot *slot = id_map_find(map, key);
    map->len += !slot->used;
    slot->key = key;
    slot->used = true;
    return &slot->value;
}

static inline uint64_t id_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}
