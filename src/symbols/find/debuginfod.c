#include "symbols/find/debuginfod.h"

#include "base/memory.h"
#include "platform/host.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

struct debuginfod {
    void *client;
    void *(*begin)(void);
    void (*end)(void *client);
    // By kind. With a length of 0 the build id is a string of hex digits. Returns a descriptor.
    int (*find[2])(void *client, const char *build_id, int length, char **path);
};

static bool bind_function(void *library, const char *name, void *pointer_address) {
    void *function = dlsym(library, name);
    memcpy(pointer_address, &function, sizeof function);
    return function;
}

struct debuginfod *debuginfod_open(struct error *err) {
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !text_trim(text_of(urls)).len) {
        error_set(err, STATUS_USAGE, "--debuginfod needs a server: set DEBUGINFOD_URLS");
        return NULL;
    }
    // Never unloaded, since the TLS library under it leaves exit handlers behind.
    void *library = host_open_library("debuginfod", 1);
    struct debuginfod *servers = NEW(struct debuginfod);
    if (library && bind_function(library, "debuginfod_begin", &servers->begin) &&
        bind_function(library, "debuginfod_end", &servers->end) &&
        bind_function(library, "debuginfod_find_debuginfo",
                      &servers->find[DEBUGINFOD_DEBUG_FILE]) &&
        bind_function(library, "debuginfod_find_executable",
                      &servers->find[DEBUGINFOD_EXECUTABLE]) &&
        (servers->client = servers->begin()))
        return servers;
    memory_free(servers);
    error_set(err, STATUS_USAGE,
              "--debuginfod cannot load libdebuginfod.so.1: install the package libdebuginfod1");
    return NULL;
}

void debuginfod_drop(struct debuginfod **servers) {
    if (*servers)
        (*servers)->end((*servers)->client);
    memory_free(*servers);
    *servers = NULL;
}

bool debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id,
                      struct buffer *path) {
    char *cached = NULL;
    int fd = servers->find[kind](servers->client, build_id, 0, &cached);
    if (fd < 0)
        return false;
    close(fd);
    buffer_add_string(path, cached);
    free(cached);
    return true;
}
