// Opens each file once, under however many names, and owns what it opens. For one thread.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "symbols/find/object.h"

// A zeroed store is empty.
struct object_store {
    VECTOR(struct object *) objects; // NULL for a file of no known format
    struct id_map index_of_file;     // plus 1
    struct arena paths;
    struct object *vdso;
};

// NULL if the file is not a binary, with errno set to ENOEXEC, or to why it cannot be opened.
const struct object *object_store_open(struct object_store *store, const char *path);
// The code that this machine's kernel maps into each process. May be NULL.
const struct object *object_store_vdso(struct object_store *store);
void object_store_free(struct object_store *store);
