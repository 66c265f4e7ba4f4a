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

enum { LEAST_CAPACITY = 64, SMALL_CAPACITY = 1 << 18, HUGE_CAPACITY = 1 << 23 };

// A huge table is filled further: longer probes cost less there than more memory.
static size_t room_in(size_t capacity) {
    return capacity / 8 * (capacity < HUGE_CAPACITY ? 5 : 7);
}

static void resize(struct hash_index *index, size_t capacity) {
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
    index->len_max = room_in(capacity);
}

// A small table grows fourfold, which rehashes less often and wastes little memory.
void hash_index_grow(struct hash_index *index) {
    size_t factor = index->capacity <= SMALL_CAPACITY ? 4 : 2;
    resize(index, MAX(index->capacity * factor, LEAST_CAPACITY));
}

void hash_index_reserve(struct hash_index *index, size_t len) {
    size_t capacity = LEAST_CAPACITY;
    while (room_in(capacity) <= len)
        capacity *= 2;
    if (capacity > index->capacity)
        resize(index, capacity);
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
