#include "symbols/bytes.h"

#include "base/memory.h"
#include "io/files.h"
#include "platform/file_times.h"

#include <errno.h>
#include <unistd.h>

bool byte_source_of_file(struct byte_source *source, const char *path) {
    *source = (struct byte_source){.path = path};
    int fd = file_open_regular(path);
    if (fd < 0)
        return false;
    bool known = fstat(fd, &source->status) == 0;
    source->size = (uint64_t)source->status.st_size;
    close(fd);
    return known;
}

static bool is_unchanged(int fd, const struct stat *then) {
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_size == then->st_size && file_modified(&now) == file_modified(then);
}

static bool read_fully(int fd, uint64_t offset, char *out, size_t len) {
    for (size_t done = 0; done < len;) {
        // macOS refuses a larger read.
        ssize_t got = pread(fd, out + done, MIN(len - done, INT32_MAX), (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool byte_source_read(const struct byte_source *source, uint64_t offset, void *out, size_t len) {
    if (!byte_source_has(source, offset, len))
        return false;
    if (!source->path) {
        memcpy(out, source->memory + offset, len);
        return true;
    }
    int fd = file_open_regular(source->path);
    if (fd < 0)
        return false;
    bool read = read_fully(fd, offset, out, len) && is_unchanged(fd, &source->status);
    close(fd);
    return read;
}

bool byte_source_load(const struct byte_source *source, uint64_t offset, uint64_t len,
                      struct buffer *out) {
    if (byte_source_has(source, offset, len) &&
        byte_source_read(source, offset, bytes_allocate(out, len), len))
        return true;
    buffer_free(out);
    return false;
}

char *bytes_allocate(struct buffer *out, size_t len) {
    buffer_free(out);
    *out = (struct buffer){memory_alloc(len + 1, 1), len, len + 1};
    out->data[len] = '\0';
    return out->data;
}

void bytes_to_hex(struct text bytes, struct buffer *out) {
    for (size_t i = 0; i < bytes.len; i++)
        buffer_printf(out, "%02x", (unsigned char)bytes.data[i]);
}
