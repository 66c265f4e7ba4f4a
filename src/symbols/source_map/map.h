// A source map (ECMA-426): where each stretch of a generated script came from. An index map becomes
// one plain map.
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "io/input.h"
#include "symbols/source_map/script_text.h"

// Holds from its start to the next segment, or to the end of the line.
struct segment {
    struct position generated, original;
    uint32_t source, name; // one more than the index; 0 is none
};

struct map_source {
    struct text path;    // with `sourceRoot` before it
    struct text content; // `data` is NULL if the map has none
};

struct source_map {
    struct text file;                // the script's name; may be empty
    VECTOR(struct segment) segments; // in the order of the script
    VECTOR(struct map_source) sources;
    VECTOR(struct text) names;
    bool is_minified; // a generated line mostly holds several original ones
    struct arena text;
};

// Fills a zeroed map, or sets the input's error. The map is to be freed either way.
bool source_map_read(struct source_map *map, struct input *in);
void source_map_free(struct source_map *map);

// The segment that holds the position. NULL if there is none, or it has no source.
const struct segment *source_map_at(const struct source_map *map, struct position position);
// The first segment of a line that has a source, or NULL.
const struct segment *source_map_line(const struct source_map *map, uint32_t line);

// The value of a digit of base64, or -1.
int base64_value(char digit);
