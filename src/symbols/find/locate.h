// Finds the files of a library: the same build as the profile's, wherever it now is.
#pragma once

#include "model/profile.h"
#include "symbols/find/debuginfod.h"
#include "symbols/find/object_store.h"
#include "symbols/options.h"

// Any may be NULL, and several may be the same.
struct object_set {
    const struct object *code;
    const struct object *symbols; // has a full symbol table
    const struct object *debug;
    const struct object *shared; // has the DWARF that dwz moved out of `debug`
};

struct locator {
    const struct symbol_options *options;
    struct debuginfod *servers; // NULL unless they may be asked
    struct object_store store;
};

struct location {
    struct object_set files;
    enum symbol_problem problem;
    struct buffer detail; // the caller frees it
};

struct location locate_library(struct locator *locator, const struct profile *profile,
                               const struct library *library);

static inline struct build_ids library_build_ids(const struct profile *profile,
                                                 const struct library *library) {
    return build_ids_of(profile_text(profile, library->build_id),
                        profile_text(profile, library->breakpad_id));
}

// Whether the file has the library's base name.
bool library_is_named_like(const struct profile *profile, const struct library *library,
                           const char *path);

// The folder of the profile that first named the library; empty if that is not a file.
struct text library_profile_folder(const struct profile *profile, const struct library *library);
