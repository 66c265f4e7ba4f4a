// What the parts of the Firefox writer share.
#pragma once

#include "output/convert/moments.h"
#include "output/convert/writers.h"
#include "output/json_writer.h"

#define FIREFOX_WAIT_MARKER "Waiting"

// Gives ids of the profile their rows in a table of the file.
struct numbering {
    u32_vector ids;
    struct id_map rows; // counted from 1
};

static inline int64_t numbering_row(struct numbering *numbering, uint32_t id) {
    uint32_t *row = id_map_at(&numbering->rows, id);
    if (!*row) {
        VECTOR_PUSH(&numbering->ids, id);
        *row = (uint32_t)numbering->ids.len;
    }
    return *row - 1;
}

struct firefox_writer {
    struct json_writer json;
    const struct profile *profile;
    struct timed_weights weights;
    struct flat flat;
    struct string_pool categories; // id 0 is "Other"
    struct numbering strings, libraries, files, symbols, tag_sets;
    double interval; // nanoseconds; the viewer needs one even where there is none
};

// `meta.categories`.
void firefox_write_categories(struct firefox_writer *writer);
// `shared` and `libs`. The name of the waits' markers follows the numbered strings.
void firefox_write_tables(struct firefox_writer *writer);

// Whether the threads get CPU deltas.
bool firefox_has_cpu(const struct firefox_writer *writer);
// A thread's `samples` and `markers`, from the thread that `moments` has begun.
void firefox_write_moments(struct firefox_writer *writer, struct moments *moments);
// The same from rows of the flat, each as one sample at a made-up time.
void firefox_write_rows(struct firefox_writer *writer, size_t first, size_t end);
