#include "read/spellings.h"

#include "base/memory.h"

enum { FIRST_CAPACITY = 64, BATCH = 32 };

static inline uint64_t hash_of(const struct spellings *spellings, struct text text) {
    uint64_t head[3], tail[2];
    if (!spellings->differ_at_ends || text.len < sizeof head)
        return hash_bytes(text.data, text.len);
    memcpy(head, text.data, sizeof head);
    memcpy(tail, text_end(text) - sizeof tail, sizeof tail);
    return hash_pair(hash_pair(head[0], head[1]) ^ head[2], hash_pair(tail[0], tail[1]) ^ text.len);
}

static void place(struct spellings *spellings, struct spelling_slot slot) {
    size_t at = slot.hash & (spellings->capacity - 1);
    while (spellings->slots[at].spelling)
        at = (at + 1) & (spellings->capacity - 1);
    spellings->slots[at] = slot;
}

static void grow(struct spellings *spellings) {
    OWNED struct spelling_slot *old_slots = spellings->slots;
    size_t old_capacity = spellings->capacity;
    spellings->capacity = MAX(old_capacity * 2, FIRST_CAPACITY);
    spellings->slots = NEW_ZEROED(struct spelling_slot, spellings->capacity);
    for (size_t i = 0; old_slots && i < old_capacity; i++)
        if (old_slots[i].spelling)
            place(spellings, old_slots[i]);
}

static struct spelling *add(struct spellings *spellings, struct text text, uint64_t hash) {
    if (spellings->len * 2 >= spellings->capacity)
        grow(spellings);
    struct spelling *spelling = arena_alloc(&spellings->arena, sizeof *spelling + text.len);
    spelling->len = text.len;
    spelling->meaning = 0;
    if (text.len)
        memcpy(spelling->bytes, text.data, text.len);
    place(spellings, (struct spelling_slot){hash, spelling});
    spellings->len++;
    return spelling;
}

static inline const struct spelling_slot *slot_at(const struct spellings *spellings, size_t at) {
    return &spellings->slots[at & (spellings->capacity - 1)];
}

static struct spelling *find_or_add_by_whole(struct spellings *spellings, struct text text) {
    uint64_t hash = hash_bytes(text.data, text.len);
    const struct spelling_slot *slot;
    for (size_t at = hash; (slot = slot_at(spellings, at))->spelling; at++)
        if (slot->hash == hash && text_equal(spelling_text(slot->spelling), text))
            return slot->spelling;
    return add(spellings, text, hash);
}

// Any number of texts may have the same ends, so only the first of them goes by their hash.
static inline struct spelling *find_or_add(struct spellings *spellings, struct text text,
                                           uint64_t hash) {
    const struct spelling_slot *slot;
    for (size_t at = hash; (slot = slot_at(spellings, at))->spelling; at++)
        if (slot->hash == hash)
            return LIKELY(text_equal(spelling_text(slot->spelling), text))
                       ? slot->spelling
                       : find_or_add_by_whole(spellings, text);
    return add(spellings, text, hash);
}

struct spelling *spellings_intern(struct spellings *spellings, struct text text) {
    if (!spellings->slots)
        grow(spellings);
    return find_or_add(spellings, text, hash_of(spellings, text));
}

void spellings_intern_all(struct spellings *spellings, const struct text *texts, size_t count,
                          struct spelling **out) {
    if (!spellings->slots)
        grow(spellings);
    for (size_t first = 0; first < count; first += BATCH) {
        const struct text *batch = texts + first;
        size_t len = MIN(count - first, (size_t)BATCH);
        uint64_t hashes[BATCH];
        for (size_t i = 0; i < len; i++) {
            hashes[i] = batch[i].data ? hash_of(spellings, batch[i]) : 0;
            cache_prefetch(slot_at(spellings, hashes[i]));
        }
        for (size_t i = 0; i < len; i++) {
            const struct spelling *likely = slot_at(spellings, hashes[i])->spelling;
            if (!likely)
                continue;
            cache_prefetch(likely);
            cache_prefetch(likely->bytes + batch[i].len);
        }
        for (size_t i = 0; i < len; i++)
            out[first + i] = batch[i].data ? find_or_add(spellings, batch[i], hashes[i]) : NULL;
    }
}

void spellings_free(struct spellings *spellings) {
    memory_free(spellings->slots);
    arena_free(&spellings->arena);
    *spellings = (struct spellings){0};
}
