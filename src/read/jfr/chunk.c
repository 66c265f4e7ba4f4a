#include "read/jfr/chunk.h"

#include "read/jfr/metadata.h"
#include "read/jfr/values.h"

enum { FLAG_VARINTS = 1, WORK_PER_BYTE = 256, WORK_ALWAYS_ALLOWED = 16 << 20 };

bool jfr_fail(const struct jfr_chunk *chunk, const char *at, const char *cause) {
    struct input *in = chunk->in;
    return input_fail_at(in, input_offset(in) + (uint64_t)(at - in->pos), "%s", cause);
}

bool jfr_next_event(struct text *rest, struct jfr_event *event) {
    struct cursor cursor = cursor_over(*rest, true);
    uint64_t size = jfr_varint(&cursor);
    event->type_id = jfr_varint(&cursor);
    if (cursor.overrun || size > rest->len || size < (size_t)(cursor.pos - rest->data))
        return false;
    event->fields = cursor_over(text_between(cursor.pos, rest->data + size), true);
    *rest = text_after(*rest, size);
    return true;
}

// The size in an unfinished chunk's header is too small, or made up: its events run to the end of
// the file, or to the next chunk if files were joined.
static void find_extent(struct jfr_chunk *chunk, size_t ahead, uint64_t size) {
    struct input *in = chunk->in;
    bool sized = size >= JFR_HEADER_BYTES && size < SIZE_MAX / 2 && input_need(in, ahead + size);
    chunk->unfinished = chunk->unfinished || !sized;
    if (chunk->unfinished)
        input_need(in, SIZE_MAX);
    struct text available = text_after(input_window(in), ahead);
    chunk->bytes = chunk->unfinished ? available : text_head(available, size);
}

static bool read_header(struct jfr_chunk *chunk, size_t ahead) {
    bool whole = input_need(chunk->in, ahead + JFR_HEADER_BYTES);
    chunk->bytes = text_after(input_window(chunk->in), ahead);
    const char *start = chunk->bytes.data;
    if (memcmp(start, "FLR", MIN(chunk->bytes.len, sizeof "FLR")) != 0)
        return jfr_fail(chunk, start, "expected the start of a JFR chunk");
    chunk->unfinished = !whole;
    if (!whole)
        return false;
    struct cursor header = cursor_over(text_after(chunk->bytes, sizeof "FLR"), true);
    uint16_t major = cursor_u16(&header);
    cursor_u16(&header);
    uint64_t size = cursor_u64(&header);
    uint64_t pool_offset = cursor_u64(&header);
    uint64_t metadata_offset = cursor_u64(&header);
    chunk->start_nanoseconds = cursor_u64(&header);
    chunk->duration = cursor_u64(&header);
    chunk->start_ticks = cursor_u64(&header);
    chunk->ticks_per_second = cursor_u64(&header);
    uint32_t flags = cursor_u32(&header);
    if (major != 1 && major != 2)
        return jfr_fail(chunk, start, "only JFR versions 1 and 2 are read; record with JDK 8u262+");
    if (!(flags & FLAG_VARINTS))
        return jfr_fail(chunk, start, "JFR with uncompressed integers is not read");
    if (!chunk->ticks_per_second)
        return jfr_fail(chunk, start, "the chunk's clock has no frequency");
    bool being_written = flags >> 24 != 0;
    chunk->unfinished = being_written || !pool_offset || !metadata_offset;
    find_extent(chunk, ahead, size);
    return true;
}

// Later metadata adds to what came before, so the last is the one to use. Walking the events also
// finds it, and the pools, where the header was never brought up to date.
static bool find_events(struct jfr_chunk *chunk, struct cursor *metadata) {
    chunk->events = text_after(chunk->bytes, JFR_HEADER_BYTES);
    struct text rest = chunk->events;
    for (struct jfr_event event;;) {
        if (chunk->unfinished && jfr_starts_chunk(rest)) {
            chunk->bytes.len -= rest.len;
            break;
        }
        if (!jfr_next_event(&rest, &event))
            break;
        if (event.type_id == JFR_METADATA_EVENT)
            *metadata = event.fields;
    }
    chunk->events.len -= rest.len;
    if (chunk->unfinished)
        return metadata->pos != NULL;
    if (rest.len)
        return jfr_fail(chunk, rest.data, "an event's size does not fit its chunk");
    return metadata->pos || jfr_fail(chunk, chunk->bytes.data, "the chunk has no metadata");
}

static bool index_pool(struct jfr_chunk *chunk, struct cursor *cursor) {
    const char *start = cursor->pos;
    struct jfr_type *type = jfr_find_type(chunk, jfr_varint(cursor));
    uint64_t count = jfr_varint(cursor);
    if (count && !type)
        return jfr_fail(chunk, start, "a constant pool has a type that the metadata lacks");
    for (uint64_t i = 0; i < count && !cursor->overrun; i++) {
        uint64_t key = jfr_varint(cursor);
        if (chunk->entries.len == UINT32_MAX)
            memory_exhausted();
        VECTOR_PUSH(&chunk->entries, (struct jfr_entry){.at = cursor->pos});
        *id_map_at(&type->pool, key) = (uint32_t)chunk->entries.len;
        jfr_skip_value(chunk, type, cursor);
    }
    return !cursor->overrun || jfr_fail(chunk, start, "malformed constant pool");
}

static bool index_pools(struct jfr_chunk *chunk) {
    struct text rest = chunk->events;
    for (struct jfr_event event; jfr_next_event(&rest, &event);) {
        if (event.type_id != JFR_POOL_EVENT)
            continue;
        jfr_skip_event_head(&event.fields);
        cursor_u8(&event.fields); // why it was written
        for (uint64_t pools = jfr_varint(&event.fields); pools; pools--)
            if (!index_pool(chunk, &event.fields))
                return false;
    }
    return true;
}

bool jfr_chunk_open(struct jfr_chunk *chunk, struct input *in, size_t ahead) {
    chunk->in = in;
    struct cursor metadata = {0};
    if (!read_header(chunk, ahead) || !jfr_ok(chunk) || !find_events(chunk, &metadata))
        return false;
    chunk->work_left = WORK_ALWAYS_ALLOWED + chunk->bytes.len * WORK_PER_BYTE;
    return jfr_read_metadata(chunk, metadata) && index_pools(chunk);
}

void jfr_chunk_free(struct jfr_chunk *chunk) {
    VECTOR_EACH (type, &chunk->types) {
        id_map_free(&type->pool);
    }
    string_pool_free(&chunk->names);
    vector_free(&chunk->types);
    vector_free(&chunk->fields);
    vector_free(&chunk->entries);
    id_map_free(&chunk->type_of_id);
}
