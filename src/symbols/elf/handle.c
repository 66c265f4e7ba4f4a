#include "symbols/elf/handle.h"

#include "base/memory.h"
#include "io/files.h"

#include <pthread.h>
#include <unistd.h>

static void choose_elf_version(void) {
    elf_version(EV_CURRENT);
}

void libelf_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_elf_version);
}

struct elf_handle elf_handle_open(const struct byte_source *bytes) {
    libelf_start();
    struct elf_handle handle = {.fd = bytes->path ? file_open_regular(bytes->path) : -1};
    handle.holds_file = handle.fd >= 0;
    if (handle.holds_file) {
        handle.elf = elf_begin(handle.fd, ELF_C_READ, NULL);
    } else if (!bytes->path) {
        handle.image = memory_copy(bytes->memory, bytes->size);
        handle.elf = elf_memory(handle.image, bytes->size);
    }
    if (elf_kind(handle.elf) != ELF_K_ELF) {
        elf_end(handle.elf);
        handle.elf = NULL;
    }
    return handle;
}

void elf_handle_release_file(struct elf_handle *handle) {
    if (!handle->holds_file)
        return;
    elf_cntl(handle->elf, ELF_C_FDDONE);
    close(handle->fd);
    handle->holds_file = false;
}

void elf_handle_close(struct elf_handle *handle) {
    elf_handle_release_file(handle);
    elf_end(handle->elf);
    memory_free(handle->image);
    *handle = (struct elf_handle){0};
}
