#include "io/spill.h"

#include "base/vector.h"
#include "platform/scratch_file.h"

#include <unistd.h>

struct spill {
    int fd;
    bool writable;
    uint64_t size;
    VECTOR(char) window; // what was last read
    uint64_t window_place;
};

struct spill *spill_new(void) {
    int fd = scratch_file_on_disk();
    struct spill *spill = NEW(struct spill);
    *spill = (struct spill){.fd = fd, .writable = fd >= 0};
    return spill;
}

void spill_drop(struct spill **spill) {
    if (!*spill)
        return;
    if ((*spill)->fd >= 0)
        close((*spill)->fd);
    vector_free(&(*spill)->window);
    memory_free(*spill);
    *spill = NULL;
}

bool spill_add(struct spill *spill, struct text bytes, uint64_t *place) {
    spill->writable = spill->writable && pwrite(spill->fd, bytes.data, bytes.len,
                                                (off_t)spill->size) == (ssize_t)bytes.len;
    if (!spill->writable)
        return false;
    *place = spill->size;
    spill->size += bytes.len;
    return true;
}

void *spill_read(struct spill *spill, uint64_t place, size_t len) {
    if (spill->window_place != place || spill->window.len != len) {
        VECTOR_RESERVE(&spill->window, len);
        // These bytes exist nowhere else, so failing to read them is as fatal as losing memory.
        if (pread(spill->fd, spill->window.items, len, (off_t)place) != (ssize_t)len)
            memory_exhausted();
        spill->window.len = len;
        spill->window_place = place;
    }
    return spill->window.items;
}
