// What the functions of a script were before it was generated.
#pragma once

#include "symbols/source_map/script.h"
#include "symbols/source_map/tokens.h"

// A source of a map, prepared once a function is found to come from it.
struct original_source {
    struct script_text text;
    struct tokens tokens;
    struct buffer file; // where the map lacks the text
    bool is_prepared;
};

// Start as {.map = map, .map_path = path}. Both must outlive it.
struct originals {
    const struct source_map *map;
    const char *map_path;
    VECTOR(struct original_source) sources; // private
};

struct original_function {
    uint32_t source; // as in a segment; 0 if the map says nothing of the function
    struct position start;
    bool is_confirmed; // the source's text has a function there
};

// `script` is loaded, or NULL where it was not found. Replaces `name`, which is left empty for an
// anonymous function.
struct original_function originals_find(struct originals *originals, const struct script *script,
                                        struct generated_function function, struct buffer *name);
void originals_free(struct originals *originals);
