// Gives the functions and lines of JavaScript bundles their original names and places.
#pragma once

#include "io/input.h"
#include "model/profile.h"
#include "symbols/options.h"

struct source_maps;
struct script_function;

// Reads the maps of --source-map. Both options must outlive it. NULL sets `err`.
struct source_maps *source_maps_new(const struct symbol_options *options,
                                    const struct input_options *input, struct error *err);
void source_maps_drop(struct source_maps **maps); // *maps may be NULL

// See naming_map_functions and naming_map_line.
void source_maps_map_functions(struct source_maps *maps, struct profile *profile,
                               struct script_function *functions, size_t count);
void source_maps_map_line(struct source_maps *maps, struct profile *profile,
                          const struct script_function *function, uint32_t line, struct site *site);

// Once a profile is read: warns if maps were given, and none is for any of its scripts.
void source_maps_warn_of_unused(const struct source_maps *maps, struct warnings *warnings);

struct embedded_source {
    const char *map_path; // NULL if no map has the text
    struct text text;
};

// The `sourcesContent` of a file that a function or a line was mapped to. Valid as long as `maps`.
struct embedded_source source_maps_embedded(const struct source_maps *maps, struct text file);
