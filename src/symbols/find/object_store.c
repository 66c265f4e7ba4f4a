#include "symbols/find/object_store.h"

#include "platform/host.h"

#include <errno.h>

const struct object *object_store_open(struct object_store *store, const char *path) {
    struct byte_source bytes;
    if (!byte_source_of_file(&bytes, path))
        return NULL;
    uint32_t *known = id_map_at(&store->index_of_file,
                                hash_pair((uint64_t)bytes.status.st_dev, bytes.status.st_ino));
    if (!*known) {
        bytes.path = arena_copy(&store->paths, text_of(path));
        VECTOR_PUSH(&store->objects, object_open(bytes));
        *known = (uint32_t)store->objects.len;
    }
    errno = ENOEXEC;
    return store->objects.items[*known - 1];
}

const struct object *object_store_vdso(struct object_store *store) {
    if (!store->vdso)
        store->vdso = object_open(byte_source_of_memory(host_vdso()));
    return store->vdso;
}

void object_store_free(struct object_store *store) {
    VECTOR_EACH (object, &store->objects) {
        object_drop(object);
    }
    vector_free(&store->objects);
    id_map_free(&store->index_of_file);
    arena_free(&store->paths);
    object_drop(&store->vdso);
}
