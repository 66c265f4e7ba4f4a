// A file or pipe as a sliding window of bytes. gzip and zstd are unpacked, UTF-16 becomes UTF-8 and
// a byte order mark is dropped, all by content. Files are read, never mapped, so one that shrinks
// is an error and not a crash.
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "io/stream.h"

// This many zero bytes follow `end`, for sentinels and wide loads.
enum { INPUT_PADDING = 128 };

struct input_options {
    struct limits limits;
    unsigned jobs;
    _Atomic uint64_t *progress; // may be NULL; the bytes taken from files are added to it
};

struct input {
    const char *pos, *end; // the unread part of the window; readers advance `pos`
    const char *path;      // for messages
    const struct input_options *options;
    struct error *err;
    uint64_t line_number; // of the line that input_line returned last
    // A reader adds those that take no memory and that real files repeat without end. They do not
    // count toward the limit on how far a file may unpack.
    uint64_t repetitive_bytes;
    // What its reader has worked out ahead of the file's turn. It is released with the input.
    struct input_prepared {
        void *data;
        void (*release)(void *data);
    } prepared;

    // The rest is private.
    char *window;
    size_t capacity;
    uint64_t delivered, progress_reported, file_size;
    struct stream *stream;
    struct stream_state state;
    int fd;
    bool ended, exhausted, transformed;
};

// "-" is standard input. The three arguments must outlive the input, which reports to `err`.
struct input *input_open(const char *path, const struct input_options *options, struct error *err);
// For a path that a profile names: refuses anything but a regular file, without blocking.
struct input *input_open_regular(const char *path, const struct input_options *options,
                                 struct error *err);
// Borrows `bytes`.
struct input *input_from_memory(const char *path, struct text bytes,
                                const struct input_options *options, struct error *err);
// Gives it other options, and another place for errors.
void input_adopt(struct input *in, const struct input_options *options, struct error *err);
void input_drop(struct input **in); // *in may be NULL

// Adds bytes to the window, which may move: only `pos` and `end` stay valid. False at the end.
// Damaged packing, a read error or the size limit also end the input, and set the error.
bool input_more(struct input *in);

static inline size_t input_available(const struct input *in) {
    return (size_t)(in->end - in->pos);
}

static inline struct text input_window(const struct input *in) {
    return text_between(in->pos, in->end);
}

// Widens the window to `len` bytes, and returns whether there were that many. Memory grows only
// as bytes arrive, so `len` may come from the file. SIZE_MAX reads everything.
static inline bool input_need(struct input *in, size_t len) {
    while (input_available(in) < len)
        if (!input_more(in))
            return false;
    return true;
}

// Before the first read: makes room for a window of `len` bytes, which then need not be moved.
void input_expect(struct input *in, size_t len);

// Once the window holds all that is left. The input can then no longer be read out of order.
void input_close_file(struct input *in);

// The offset of `pos` from the start of the input, in unpacked bytes.
static inline uint64_t input_offset(const struct input *in) {
    return in->delivered - input_available(in);
}

// False if the input ends first.
bool input_skip(struct input *in, uint64_t len);

// The next line without its LF, CRLF or CR, valid until the next call. False at the end, and on an
// error. Of packed data that is cut off, the unfinished last line is withheld.
bool input_line(struct input *in, struct text *line);

// Once the input has ended: why its packed data stopped early, or NULL if it did not.
const char *input_cut_cause(const struct input *in);
// After a reader has failed: what is wrong with the file's packing, or NULL. Damage mostly shows
// only in the checksum, so this reads a packed file, but not a pipe, to its end.
const char *input_find_damage(struct input *in);

// Sets the error "PATH: byte N: ...". Both always return false.
bool input_fail(struct input *in, const char *format, ...) PRINTF_LIKE(2, 3);
bool input_fail_at(struct input *in, uint64_t offset, const char *format, ...) PRINTF_LIKE(3, 4);
// The same with "line N", for the line that was read last.
bool input_fail_line(const struct input *in, const char *format, ...) PRINTF_LIKE(2, 3);

// The size of a regular file whose bytes are delivered unchanged, else 0. Such a file can also be
// read out of order.
uint64_t input_plain_size(const struct input *in);
// Reads exactly `len` bytes of a plain file, or sets `err`. Safe on any thread.
bool input_read_at(const struct input *in, uint64_t offset, void *out, size_t len,
                   struct error *err);
// Moves on to an offset within a plain file, without reading what lies between.
void input_seek_forward(struct input *in, uint64_t offset);
// Tells the input that the rest of a plain file was read out of order.
void input_finish(struct input *in);
