#include "base/hash.h"

#include "base/memory.h"

static uint64_t load(const unsigned char *bytes, size_t len) {
    uint64_t word = 0;
    memcpy(&word, bytes, len);
    return word;
}

uint64_t hash_bytes(const void *bytes, size_t len) {
    const unsigned char *at = bytes;
    if (len < 4)
        return hash_pair(
            len, len ? load(at, 1) | load(at + len / 2, 1) << 8 | load(at + len - 1, 1) << 16 : 0);
    if (len < 8)
        return hash_pair(load(at, 4) << 8 | len, load(at + len - 4, 4));
    const unsigned char *end = at + len;
    uint64_t state = hash_number(len);
    for (; end - at > 16; at += 16)
        state = hash_pair(load(at, 8), load(at + 8, 8) ^ state);
    // The last two words overlap what came before rather than read past the end.
    return hash_pair(load(len >= 16 ? end - 16 : at, 8), load(end - 8, 8) ^ state);
}

void hash_index_grow(struct hash_index *index) {
    // A small table grows fourfold, which rehashes less often and wastes little memory.
    enum { SMALL_CAPACITY = 1 << 18, HUGE_CAPACITY = 1 << 23 };
    size_t capacity = MAX(index->capacity * (index->capacity <= SMALL_CAPACITY ? 4 : 2), 64);
    struct hash_slot *slots = NEW_ZEROED(struct hash_slot, capacity);
    for (size_t i = 0; i < index->capacity; i++) {
        if (!index->slots[i].row)
            continue;
        size_t at = index->slots[i].hash & (capacity - 1);
        while (slots[at].row)
            at = (at + 1) & (capacity - 1);
        slots[at] = index->slots[i];
    }
    memory_free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
    // A huge table is filled further: longer probes cost less there than more memory.
    index->len_max = capacity / 8 * (capacity < HUGE_CAPACITY ? 5 : 7);
}

void hash_index_free(struct hash_index *index) {
    memory_free(index->slots);
    *index = (struct hash_index){0};
}

void id_map_grow(struct id_map *map) {
    struct id_map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->slots = NEW_ZEROED(struct id_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            *id_map_find(map, old.slots[i].key) = old.slots[i];
    memory_free(old.slots);
}

void id_map_free(struct id_map *map) {
    memory_free(map->slots);
    *map = (struct id_map){0};
}
