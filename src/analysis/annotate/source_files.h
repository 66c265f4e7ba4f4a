// The text of source files, each read once.
#pragma once

#include "base/string_pool.h"
#include "symbols/find/source_search.h"
#include "symbols/source_map/source_maps.h"

struct source_file {
    const char *name;    // as recorded
    const char *path;    // where it was found, or NULL
    const char *problem; // why the file at `path` could not be read, or NULL
    bool is_in_map;      // `path` is a source map, which has its text
    int64_t modified;    // seconds since the epoch
    struct buffer content;
    u32_vector line_starts; // empty unless it was read
};

// Start as {.search = search, .maps = maps}; the nearby folders' vector then belongs to it.
struct source_files {
    struct source_search search;
    const struct source_maps *maps;
    VECTOR(struct source_file *) files; // in the order they were asked for

    // The rest is private.
    struct string_pool names;
    struct arena text;
    uint64_t bytes_read;
};

// Never NULL, and valid until source_files_free.
const struct source_file *source_files_get(struct source_files *files, const char *name);
void source_files_free(struct source_files *files);

// The bytes of a line, counted from 1, without its ending; of a very long one, only the start.
// `data` is NULL if there is no such line.
struct text source_file_line(const struct source_file *file, uint32_t line);

// Appends a line with its tabs as spaces, and with nothing that could steer a terminal.
void source_line_display(struct buffer *out, struct text line);
