#include "io/sink.h"

#include "base/rescue.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { PENDING_BYTES = 128 * 1024, TEMPORARY_NAME_TRIES = 100 };

struct packer {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL2_DEFAULT];
    uint8_t packed[PENDING_BYTES];
};

struct sink {
    int fd;      // -1 for memory, and once a file is closed
    bool own_fd; // false for standard output
    int failure; // an errno value
    struct buffer *memory;
    struct buffer name, target, temporary; // `temporary` is empty unless that file exists
    struct rescue rescue;
    struct packer *packer;
    ZSTD_CCtx *zstd;
    size_t len;
    char pending[PENDING_BYTES];
};

static bool fail(const char *name, int code, struct error *err) {
    return error_set(err, STATUS_NO_RESOURCE, "%s: cannot write: %s", name, strerror(code));
}

static void remove_temporary(void *context) {
    const struct sink *sink = context;
    unlink(sink->temporary.data);
}

// Creates the temporary file in the target's folder, since a rename cannot cross file systems. If
// `path` is a symbolic link, the target is the file that it points to.
static int open_temporary(struct sink *sink, const char *path, const struct stat *existing) {
    char resolved[PATH_MAX];
    buffer_add_string(&sink->target, existing && realpath(path, resolved) ? resolved : path);
    struct text target = buffer_text(&sink->target);
    const char *slash = text_find_last(target, '/');
    struct text folder = text_head(target, slash ? (size_t)(slash + 1 - target.data) : 0);
    int fd = -1;
    errno = EEXIST;
    for (int attempt = 0; fd < 0 && errno == EEXIST && attempt < TEMPORARY_NAME_TRIES; attempt++) {
        buffer_truncate(&sink->temporary, 0);
        buffer_printf(&sink->temporary, "%.*s.profq-%d-%d", TEXT_ARG(folder), getpid(), attempt);
        fd = open(sink->temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (fd < 0) {
        buffer_truncate(&sink->temporary, 0);
        return -1;
    }
    sink->rescue = (struct rescue){remove_temporary, sink};
    rescue_add(&sink->rescue);
    if (existing)
        fchmod(fd, existing->st_mode & 0777);
    return fd;
}

static int open_file(struct sink *sink, const char *path) {
    struct stat existing;
    if (stat(path, &existing) != 0)
        return open_temporary(sink, path, NULL);
    if (!S_ISREG(existing.st_mode)) // a pipe or a device cannot be replaced
        return open(path, O_WRONLY | O_CLOEXEC);
    return access(path, W_OK) == 0 ? open_temporary(sink, path, &existing) : -1;
}

static bool refuse_input(const char *path, struct error *err) {
    return error_set(err, STATUS_USAGE, "%s: is also an input; choose another output file", path);
}

static bool check_not_input(const char *path, const string_vector *inputs, struct error *err) {
    for (size_t i = 0; inputs && i < inputs->len && file_is_regular(path); i++) {
        const char *input = inputs->items[i];
        if (file_is_same(path, strcmp(input, "-") == 0 ? "/dev/stdin" : input))
            return refuse_input(path, err);
    }
    return !file_was_read(path) || refuse_input(path, err);
}

struct sink *sink_open(const char *path, const string_vector *inputs, struct error *err) {
    bool to_file = path && strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0;
    if (to_file && !check_not_input(path, inputs, err))
        return NULL;
    struct sink *sink = NEW(struct sink);
    buffer_add_string(&sink->name, to_file ? path : "standard output");
    sink->own_fd = to_file;
    sink->fd = to_file ? open_file(sink, path) : STDOUT_FILENO;
    if (sink->fd < 0) {
        fail(path, errno, err);
        sink_drop(&sink);
    }
    return sink;
}

struct sink *sink_to_buffer(struct buffer *buffer) {
    struct sink *sink = NEW(struct sink);
    sink->fd = -1;
    sink->memory = buffer;
    return sink;
}

void sink_compress(struct sink *sink) {
    sink->packer = NEW(struct packer);
    struct isal_zstream *stream = &sink->packer->stream;
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 2;
    stream->level_buf = sink->packer->work;
    stream->level_buf_size = sizeof sink->packer->work;
}

void sink_compress_as_zstd(struct sink *sink) {
    sink->zstd = ZSTD_createCCtx();
    if (!sink->zstd)
        memory_exhausted();
    ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1);
}

static void emit(struct sink *sink, struct text bytes) {
    if (sink->memory) {
        buffer_add(sink->memory, bytes);
        return;
    }
    while (bytes.len && !sink->failure) {
        ssize_t written = write(sink->fd, bytes.data, bytes.len);
        if (written >= 0)
            bytes = text_after(bytes, (size_t)written);
        else if (errno != EINTR && errno != EAGAIN)
            sink->failure = errno;
    }
}

static void emit_packed(struct sink *sink, bool last) {
    struct packer *packer = sink->packer;
    struct isal_zstream *stream = &packer->stream;
    stream->next_in = (uint8_t *)sink->pending;
    stream->avail_in = (uint32_t)sink->len;
    stream->end_of_stream = last;
    do {
        stream->next_out = packer->packed;
        stream->avail_out = sizeof packer->packed;
        if (isal_deflate(stream) != COMP_OK)
            sink->failure = EIO;
        emit(sink,
             (struct text){(char *)packer->packed, sizeof packer->packed - stream->avail_out});
    } while (!sink->failure &&
             (stream->avail_in || (last && stream->internal_state.state != ZSTATE_END)));
}

static void emit_zstd(struct sink *sink, bool last) {
    ZSTD_inBuffer in = {sink->pending, sink->len, 0};
    char packed[16 * 1024];
    size_t left;
    do {
        ZSTD_outBuffer out = {packed, sizeof packed, 0};
        left = ZSTD_compressStream2(sink->zstd, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            sink->failure = ENOMEM; // nothing else can fail
        emit(sink, (struct text){packed, out.pos});
    } while (!sink->failure && (in.pos < in.size || (last && left)));
}

static void flush(struct sink *sink, bool last) {
    if (sink->zstd)
        emit_zstd(sink, last);
    else if (sink->packer)
        emit_packed(sink, last);
    else
        emit(sink, (struct text){sink->pending, sink->len});
    sink->len = 0;
}

static void forget_temporary(struct sink *sink) {
    rescue_remove(&sink->rescue);
    buffer_truncate(&sink->temporary, 0);
}

bool sink_commit(struct sink *sink, struct error *err) {
    flush(sink, true);
    if (sink->own_fd) {
        if (close(sink->fd) != 0 && !sink->failure)
            sink->failure = errno;
        sink->fd = -1;
    }
    if (!sink->failure && sink->temporary.len) {
        if (file_was_read(sink->target.data)) // since the sink was opened
            return refuse_input(sink->name.data, err);
        if (rename(sink->temporary.data, sink->target.data) == 0)
            forget_temporary(sink);
        else
            sink->failure = errno;
    }
    return !sink->failure || fail(buffer_string(&sink->name), sink->failure, err);
}

void sink_drop(struct sink **handle) {
    struct sink *sink = *handle;
    if (!sink)
        return;
    if (sink->own_fd && sink->fd >= 0)
        close(sink->fd);
    if (sink->temporary.len) {
        remove_temporary(sink);
        forget_temporary(sink);
    }
    buffer_free(&sink->name);
    buffer_free(&sink->target);
    buffer_free(&sink->temporary);
    memory_free(sink->packer);
    ZSTD_freeCCtx(sink->zstd);
    memory_free(sink);
    *handle = NULL;
}

void sink_write(struct sink *sink, struct text text) {
    while (text.len) {
        if (sink->len == PENDING_BYTES)
            flush(sink, false);
        size_t len = MIN(text.len, PENDING_BYTES - sink->len);
        memcpy(sink->pending + sink->len, text.data, len);
        sink->len += len;
        text = text_after(text, len);
    }
}

void sink_string(struct sink *sink, const char *string) {
    sink_write(sink, text_of(string));
}

void sink_char(struct sink *sink, char c) {
    if (sink->len == PENDING_BYTES)
        flush(sink, false);
    sink->pending[sink->len++] = c;
}

void sink_repeat(struct sink *sink, const char *string, size_t times) {
    while (times--)
        sink_string(sink, string);
}

void sink_printf(struct sink *sink, const char *format, ...) {
    LOCAL_BUFFER(formatted);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&formatted, format, arguments);
    va_end(arguments);
    sink_write(sink, buffer_text(&formatted));
}

int sink_terminal(const struct sink *sink) {
    return sink->fd >= 0 && isatty(sink->fd) ? sink->fd : -1;
}
