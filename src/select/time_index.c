#include "select/time_index.h"

#include <stdlib.h>

struct time_block {
    size_t offset;
    struct time_log_state state; // of a reader there
    double earliest, latest;     // from the first sample of the entries' files
};

struct time_index {
    const uint8_t *log_bytes;
    VECTOR(struct time_block) blocks; // the last is empty, and marks the end
};

struct time_index *time_index_new(const struct profile *profile) {
    const struct weight_part *parts = profile->weights.items[0].parts.items;
    struct time_log_reader reader = {.log = &profile->samples.columns.items[0].log};
    struct time_index *index = NEW(struct time_index);
    index->log_bytes = reader.log->bytes.items;
    for (size_t count = 1; count;) {
        struct time_block block = {reader.offset, reader.state, HUGE_VAL, -HUGE_VAL};
        const struct time_entry *entry;
        for (count = 0; count < TIME_BLOCK_ENTRIES && (entry = time_log_next(&reader)); count++) {
            double time = entry->time - parts[entry->source].start;
            double end = time + MAX(entry->duration, 0);
            block.earliest = time < block.earliest ? time : block.earliest;
            block.latest = end > block.latest ? end : block.latest;
        }
        VECTOR_PUSH(&index->blocks, block);
    }
    return index;
}

void time_index_drop(struct time_index **index) {
    if (*index)
        vector_free(&(*index)->blocks);
    memory_free(*index);
    *index = NULL;
}

static int compare_offsets(const void *offset, const void *block) {
    return COMPARE(*(const size_t *)offset, ((const struct time_block *)block)->offset);
}

size_t time_index_skip(const struct time_range *range, struct time_log_reader *reader) {
    const struct time_index *index = range->index;
    if (!index || index->log_bytes != reader->log->bytes.items)
        return SIZE_MAX;
    const struct time_block *last = &VECTOR_LAST(&index->blocks);
    const struct time_block *block = bsearch(&reader->offset, index->blocks.items,
                                             index->blocks.len, sizeof *block, compare_offsets);
    while (block < last && (block->earliest > range->to || block->latest < range->from))
        block++;
    reader->offset = block->offset;
    reader->state = block->state;
    return block < last ? block[1].offset : SIZE_MAX;
}
