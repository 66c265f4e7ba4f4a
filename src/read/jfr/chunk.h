// One chunk of a flight recording. A chunk describes its own types, so values are decoded by its
// metadata, and the fields that matter are recognized by name.
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "base/string_pool.h"
#include "io/cursor.h"
#include "io/input.h"

enum { JFR_HEADER_BYTES = 68, JFR_METADATA_EVENT = 0, JFR_POOL_EVENT = 1 };

enum jfr_encoding { JFR_CLASS, JFR_VARINT, JFR_BYTE, JFR_FLOAT, JFR_DOUBLE, JFR_STRING };

// What a field is called, where profq has a use for it.
enum jfr_role {
    ROLE_NONE,
    ROLE_START_TIME,
    ROLE_THREAD,
    ROLE_STACK_TRACE,
    ROLE_STATE,
    ROLE_AMOUNT, // what an event weighs, in its own unit
    ROLE_TLAB_SIZE,
    ROLE_TIME_SPAN,
    ROLE_DURATION,
    ROLE_CLASS, // of what was allocated, locked or waited on
    ROLE_OBJECT,
    ROLE_STARTED_THREAD,
    ROLE_PARENT_THREAD,
    ROLE_TRUNCATED,
    ROLE_FRAMES,
    ROLE_METHOD,
    ROLE_LINE,
    ROLE_TYPE,
    ROLE_NAME,
    ROLE_TEXT, // a descriptor, a setting's value, or a second name
    ROLE_ID,
    ROLE_SECOND_ID,
    ROLE_COUNT,
};

struct jfr_field {
    struct text name;
    uint64_t type_id;
    struct jfr_type *type;
    enum jfr_role role;
    bool pooled, is_array;
};

struct jfr_type {
    struct text name;
    enum jfr_encoding encoding;
    size_t first_field, field_count;
    struct id_map pool; // from a key to the number of its entry, counted from 1
    unsigned event;     // for the reader of events to classify it; starts as 0
    size_t event_count; // likewise to count them
};

struct jfr_entry {
    const char *at;
    uint32_t result; // for whoever decodes it; 0 until then
    uint32_t thread_key;
    bool decoded, truncated;
};

struct jfr_chunk {
    struct input *in;
    struct text bytes; // in the input's window, header included
    bool unfinished;   // it was still being written, or the file is cut off
    uint64_t start_nanoseconds, duration, start_ticks, ticks_per_second;
    struct text events; // all that are whole

    struct string_pool names;
    VECTOR(struct jfr_type) types;
    VECTOR(struct jfr_field) fields;
    struct id_map type_of_id;
    struct jfr_type *string_type;
    VECTOR(struct jfr_entry) entries;
    uint64_t work_left; // in bytes: pool entries are shared, so decoding could dwarf the file
};

static inline bool jfr_starts_chunk(struct text bytes) {
    return text_equal(text_head(bytes, sizeof "FLR"), (struct text){"FLR", sizeof "FLR"});
}

// Loads the chunk that starts `ahead` bytes into the input's window, which it may move. False with
// no error set if too little of it is there to decode. `chunk` must be zeroed, and always freed.
bool jfr_chunk_open(struct jfr_chunk *chunk, struct input *in, size_t ahead);
void jfr_chunk_free(struct jfr_chunk *chunk);

struct jfr_event {
    uint64_t type_id;
    struct cursor fields;
};

// Takes the first event off `rest`. False if no whole one is there.
bool jfr_next_event(struct text *rest, struct jfr_event *event);

// NULL if there is none.
static inline struct jfr_type *jfr_find_type(const struct jfr_chunk *chunk, uint64_t id) {
    uint32_t number = id_map_get(&chunk->type_of_id, id);
    return number ? &chunk->types.items[number - 1] : NULL;
}

// NULL for metadata and pools, whose ids a producer may also give to ordinary types.
static inline struct jfr_type *jfr_event_type(const struct jfr_chunk *chunk,
                                              const struct jfr_event *event) {
    return event->type_id > JFR_POOL_EVENT ? jfr_find_type(chunk, event->type_id) : NULL;
}

static inline bool jfr_ok(const struct jfr_chunk *chunk) {
    return !error_is_set(chunk->in->err);
}

// Sets the error at a place in the chunk. Always returns false.
bool jfr_fail(const struct jfr_chunk *chunk, const char *at, const char *cause);

// `ticks` may be a difference that has wrapped below zero.
static inline double jfr_nanoseconds(const struct jfr_chunk *chunk, uint64_t ticks) {
    return (double)(int64_t)ticks * (1e9 / (double)chunk->ticks_per_second);
}
