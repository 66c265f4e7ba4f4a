// Finding the source map of a script, on disk only. Each script and map is read once.
#pragma once

#include "base/string_pool.h"
#include "model/warnings.h"
#include "symbols/options.h"
#include "symbols/source_map/originals.h"

struct known_map {
    const char *path;    // of the script, for an inline map
    const char *problem; // why it cannot be read, or NULL
    struct source_map map;
    struct originals originals;

    // The rest is private.
    const struct script *checked; // the last script that it was held against
    const struct segment *misfit;
};

// --source-map.
struct given_map {
    struct text script; // an end of the script's URL; empty if the map's names decide
    struct known_map *map;
};

// Start as {.options = options, .input = input}.
struct map_catalog {
    const struct symbol_options *options;
    const struct input_options *input;
    VECTOR(struct given_map) given;
    bool given_was_wanted; // some script had the name of a given map

    // The rest is private.
    struct string_pool keys;
    VECTOR(struct catalog_entry {
        struct script *script;
        struct known_map *map;
        bool is_fruitless; // of a search
    }) entries;            // by key
    struct arena text;
};

// Reads the maps of --source-map.
bool map_catalog_open(struct map_catalog *catalog, struct error *err);
void map_catalog_free(struct map_catalog *catalog);

static inline bool path_is_in_package(struct text path) {
    return text_find(path, "node_modules");
}

// What one profile has of one script.
struct profiled_script {
    const char *profile_path;
    struct text url; // or path
    VECTOR(struct generated_function) functions;
};

struct map_choice {
    struct known_map *map;       // NULL if none fits
    const struct script *script; // NULL if it was not found
};

// Warns if there are maps, or should be one, and none can be used.
struct map_choice map_catalog_choose(struct map_catalog *catalog,
                                     const struct profiled_script *profiled,
                                     struct warnings *warnings);
