// A generated script on disk, and whether it, a map and a profile belong together.
#pragma once

#include "base/buffer.h"
#include "symbols/source_map/map.h"

// A function as V8 reports it. It starts at its parameters, or at "async" or "class".
struct generated_function {
    struct text name; // empty if it has none
    struct position start;
};

// The code outside all functions.
static inline bool generated_is_top_level(struct generated_function function) {
    return !function.name.len && !function.start.line && !function.start.column;
}

struct script {
    const char *path;
    struct text map_url;     // of its sourceMappingURL comment; empty if it has none
    struct script_text text; // once it is loaded

    // The rest is private.
    struct buffer bytes;
    bool is_loaded;
};

// Reads no more of the file than it takes to find the comment. `path` is borrowed. The script is to
// be freed whatever the result.
bool script_open(struct script *script, const char *path);
bool script_load(struct script *script);
void script_free(struct script *script);

// Appends the content of a data: URL. False if `url` is none.
bool data_url_decode(struct text url, struct buffer *out);

// The rest is for loaded scripts.
bool script_has_function(const struct script *script, struct generated_function function);
// NULL if the map fits, and otherwise its first segment that starts inside a word or outside the
// text.
const struct segment *script_misfit(const struct script *script, const struct source_map *map);
