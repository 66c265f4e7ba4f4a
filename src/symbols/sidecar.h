// samply's .syms.json file, which holds the names of just the addresses of one profile.
#pragma once

#include "io/input.h"
#include "symbols/find/object.h"
#include "symbols/lookup.h"

struct sidecar;
struct sidecar_library;

// Reads any of its three layouts. On failure the result is NULL and the input's error is set.
struct sidecar *sidecar_read(struct input *in);
void sidecar_drop(struct sidecar **sidecar); // *sidecar may be NULL

// Appends the path that samply gives the sidecar of a profile.
void sidecar_path_beside(struct text profile_path, struct buffer *path);

// By id; by name only if the profile has no id. NULL if the sidecar lacks that build.
const struct sidecar_library *sidecar_find(const struct sidecar *sidecar, struct build_ids ids,
                                           struct text debug_name);

// Answers relative addresses, which must be listed exactly. With `by_symbol` a function is named as
// in the symbol table, even where the debug info spelled it otherwise.
void sidecar_lookup(const struct sidecar *sidecar, const struct sidecar_library *library,
                    struct code_lookup *lookup, bool by_symbol);
