#include "select/time_index.h"

enum { BLOCK_ENTRIES = 1024 };

struct time_block {
    size_t offset;
    struct time_log_state state; // of a reader there
    double earliest, latest;     // from the first sample of the entries' files
};

// An entry that takes no decoding. Samples at a steady rate have few shapes.
struct plain_entry {
    double time;
    uint32_t row, shape;
};

enum { PLAIN_ENTRIES_MAX = 1 << 23, SHAPES_MAX = 1 << 14, LIMIT_OVER_PLAIN = 32 };

struct time_index {
    const uint8_t *log_bytes;
    VECTOR(struct time_block) blocks; // the last is empty, and marks the end
    VECTOR(struct plain_entry) plain; // all of the log; or none, if they or their shapes are many
    VECTOR(struct time_entry) shapes; // entries that stand for all but time and row
};

static bool have_one_shape(const struct time_entry *a, const struct time_entry *b) {
    return a->duration == b->duration && a->weight == b->weight && a->count == b->count &&
           a->cpu == b->cpu && a->source == b->source;
}

static uint32_t find_shape(struct time_index *index, struct hash_index *known,
                           const struct time_entry *entry) {
    double amounts[] = {entry->duration, entry->weight, entry->count, entry->cpu};
    uint64_t bits[COUNT_OF(amounts)];
    memcpy(bits, amounts, sizeof bits);
    uint64_t hash =
        hash_pair(hash_pair(bits[0] + entry->source, bits[1]), hash_pair(bits[2], bits[3]));
    struct hash_probe probe = hash_index_probe(known, hash);
    for (uint32_t number; (number = hash_probe_next(&probe));)
        if (have_one_shape(&index->shapes.items[number - 1], entry))
            return number - 1;
    VECTOR_PUSH(&index->shapes, *entry);
    hash_probe_insert(&probe, (uint32_t)index->shapes.len);
    return (uint32_t)index->shapes.len - 1;
}

// False once there are too many.
static bool add_plain(struct time_index *index, struct hash_index *known,
                      const struct time_entry *entry) {
    struct plain_entry plain = {entry->time, entry->row, find_shape(index, known, entry)};
    VECTOR_PUSH(&index->plain, plain);
    return index->plain.len <= PLAIN_ENTRIES_MAX && index->shapes.len <= SHAPES_MAX &&
           index->plain.len * sizeof plain <= memory_limit() / LIMIT_OVER_PLAIN;
}

struct time_index *time_index_new(const struct profile *profile) {
    const struct weight_part *parts = profile->weights.items[0].parts.items;
    struct time_log_reader reader = {.log = &profile->samples.columns.items[0].log};
    struct time_index *index = NEW(struct time_index);
    index->log_bytes = reader.log->bytes.items;
    SCOPED(hash_index_free) struct hash_index known = {0};
    bool is_plain = true;
    for (size_t count = 1; count;) {
        struct time_block block = {reader.offset, reader.state, HUGE_VAL, -HUGE_VAL};
        const struct time_entry *entry;
        for (count = 0; count < BLOCK_ENTRIES && (entry = time_log_next(&reader)); count++) {
            double time = entry->time - parts[entry->source].start;
            double end = time + MAX(entry->duration, 0);
            block.earliest = time < block.earliest ? time : block.earliest;
            block.latest = end > block.latest ? end : block.latest;
            is_plain = is_plain && add_plain(index, &known, entry);
        }
        VECTOR_PUSH(&index->blocks, block);
    }
    if (!is_plain) {
        vector_free(&index->plain);
        vector_free(&index->shapes);
    }
    return index;
}

void time_index_drop(struct time_index **index) {
    if (!*index)
        return;
    vector_free(&(*index)->blocks);
    vector_free(&(*index)->plain);
    vector_free(&(*index)->shapes);
    memory_free(*index);
    *index = NULL;
}

static void skip_blocks(const struct time_range *range, struct indexed_reader *reader) {
    const struct time_block *blocks = range->index->blocks.items,
                            *last = &VECTOR_LAST(&range->index->blocks);
    const struct time_block *block = &blocks[reader->number / BLOCK_ENTRIES];
    while (block < last && (block->earliest > range->to || block->latest < range->from))
        block++;
    reader->number = (size_t)(block - blocks) * BLOCK_ENTRIES;
    reader->log.offset = block->offset;
    reader->log.state = block->state;
}

size_t time_index_read(const struct time_range *range, struct indexed_reader *reader,
                       struct time_entry *entries, size_t most) {
    const struct time_index *index = range->index;
    if (!index || index->log_bytes != reader->log.log->bytes.items)
        return time_log_read(&reader->log, entries, most);
    if (range->spelled && reader->number % BLOCK_ENTRIES == 0)
        skip_blocks(range, reader);
    size_t count = MIN(most, BLOCK_ENTRIES - reader->number % BLOCK_ENTRIES);
    if (!index->plain.len) {
        count = time_log_read(&reader->log, entries, count);
    } else {
        count = MIN(count, index->plain.len - MIN(reader->number, index->plain.len));
        const struct time_entry *shapes = index->shapes.items;
        for (size_t i = 0; i < count; i++) {
            struct plain_entry plain = index->plain.items[reader->number + i];
            entries[i] = shapes[plain.shape];
            entries[i].time = plain.time;
            entries[i].row = plain.row;
        }
    }
    reader->number += count;
    return count;
}
