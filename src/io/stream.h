// The layers under an input: a file, then any unpacking, transcoding and reading ahead.
#pragma once

#include "base/text.h"

#include <stdatomic.h>

enum stream_end {
    STREAM_CLEAN,
    STREAM_CUT,    // what was delivered is right, but there should have been more
    STREAM_BROKEN, // what was delivered cannot be trusted
};

// Shared by all layers of one input. `end` and `cause` are for after a read has returned 0.
struct stream_state {
    enum stream_end end;
    char cause[256];
    _Atomic uint64_t file_bytes_read;
    _Atomic uint64_t file_bytes_waiting; // read, but not yet unpacked
    atomic_bool abandoned;               // tells a thread that waits on a pipe to stop
};

enum { STREAM_PEEK_MAX = 8, STREAM_READ_MIN = 16 };

// A layer embeds this as its first member, and owns the layer below.
struct stream {
    size_t (*read)(struct stream *stream, char *out, size_t capacity);
    void (*release)(struct stream *stream); // may be NULL
    struct stream *below;
    struct stream_state *state;
    char peeked[STREAM_PEEK_MAX + STREAM_READ_MIN];
    size_t peeked_len;
};

// `capacity` is at least STREAM_READ_MIN. Returns 0 only at the end.
size_t stream_read(struct stream *stream, char *out, size_t capacity);
// The first STREAM_PEEK_MAX bytes, or all if there are fewer, which remain to be read.
struct text stream_peek(struct stream *stream);
// Drops bytes that were peeked at.
void stream_discard(struct stream *stream, size_t len);
void stream_close(struct stream *stream);
// An unpacking layer tells how many bytes it holds that it has yet to unpack.
static inline void stream_note_waiting(struct stream *stream, size_t len) {
    if (!stream->below->below)
        atomic_store(&stream->state->file_bytes_waiting, len);
}
// Records the first fault. Returns 0, for a read to return.
size_t stream_fail(struct stream *stream, enum stream_end end, const char *format, ...)
    PRINTF_LIKE(3, 4);

// `size` is that of a regular file, which must not shrink, or 0. Does not close `fd`.
struct stream *stream_from_fd(int fd, uint64_t size, struct stream_state *state);
struct stream *stream_from_memory(struct text bytes, struct stream_state *state);
struct stream *stream_gzip(struct stream *below);
// A zstd frame states the size of the window that it needs. Sizes up to zstd's default limit are
// always allowed, and larger ones up to about `plausible_bytes`.
struct stream *stream_zstd(struct stream *below, uint64_t plausible_bytes);
struct stream *stream_utf16(struct stream *below, bool big_endian);
// Reads `below` on a thread of its own, once it proves to be long.
struct stream *stream_read_ahead(struct stream *below);
