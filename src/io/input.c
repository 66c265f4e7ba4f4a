#include "io/input.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "io/file_watch.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 256 * 1024, CACHE_LINE = 64, PACKING_LAYERS_MAX = 4 };

// The limits that hold without --max-input. Real profiles compress about 130 to 1 at best, and
// decompression bombs 1,000 to 1 or more.
static const uint64_t INPUT_BYTES_MAX = 64ULL << 30;
static const uint64_t ALWAYS_ALLOWED_BYTES = 64ULL << 20;
enum { EXPANSION_MAX = 500 };

static bool is_zstd(struct text head) {
    bool skippable_frame = head.len >= 4 && (head.data[0] & 0xF0) == 0x50 &&
                           text_starts_with(text_after(head, 1), "\x2A\x4D\x18");
    return skippable_frame || text_starts_with(head, "\x28\xB5\x2F\xFD");
}

// UTF-16 without a byte order mark: ASCII text with a zero at every other place.
static bool has_zeros_at(struct text head, size_t parity) {
    for (size_t i = 0; i < head.len; i++) {
        char c = head.data[i];
        if (i % 2 == parity ? c != 0 : !(char_is_space(c) || (c >= ' ' && c <= '~')))
            return false;
    }
    return head.len == STREAM_PEEK_MAX;
}

static struct stream *add_decoding(struct stream *stream) {
    struct text head = stream_peek(stream);
    if (text_equal(text_head(head, 4), (struct text){"\xFF\xFE\0\0", 4}))
        return stream; // UTF-32, which detection refuses by name
    if (text_starts_with(head, "\xFF\xFE") || has_zeros_at(head, 1))
        return stream_utf16(stream, false);
    if (text_starts_with(head, "\xFE\xFF") || has_zeros_at(head, 0))
        return stream_utf16(stream, true);
    return stream;
}

static struct stream *add_unpacking(struct stream *stream, uint64_t plausible_bytes) {
    for (int layer = 0; layer < PACKING_LAYERS_MAX; layer++) {
        struct text head = stream_peek(stream);
        if (text_starts_with(head, "\x1F\x8B"))
            stream = stream_gzip(stream);
        else if (is_zstd(head))
            stream = stream_zstd(stream, plausible_bytes);
        else
            break;
    }
    return stream;
}

// Some processors copy several times more slowly when source and target are a few bytes out of
// step, so the window keeps each byte at its file offset modulo a cache line.
static char *place_for(const struct input *in, uint64_t offset) {
    return in->window + (offset - (uintptr_t)in->window) % CACHE_LINE;
}

void input_expect(struct input *in, size_t len) {
    memory_free(in->window);
    in->capacity = len + READ_BYTES;
    in->window = memory_alloc(in->capacity + INPUT_PADDING, 1);
    in->pos = in->end = memset(place_for(in, 0), 0, INPUT_PADDING);
}

static struct input *new_input(const char *path, const struct input_options *options,
                               struct error *err) {
    struct input *in = NEW(struct input);
    in->path = path;
    in->options = options;
    in->err = err;
    in->fd = -1;
    input_expect(in, 0);
    return in;
}

// `size` is 0 if it is not known.
static struct input *attach(struct input *in, struct stream *source, uint64_t size) {
    uint64_t chosen = in->options->limits.input_bytes;
    uint64_t usual = size ? MIN(size, INPUT_BYTES_MAX) * EXPANSION_MAX : INPUT_BYTES_MAX;
    in->stream = add_decoding(add_unpacking(source, chosen ? chosen : usual));
    bool layered = in->stream != source;
    bool marked = text_starts_with(stream_peek(in->stream), "\xEF\xBB\xBF");
    if (marked)
        stream_discard(in->stream, 3);
    in->transformed = layered || marked;
    if (layered && in->options->jobs > 1)
        in->stream = stream_read_ahead(in->stream);
    return in;
}

static struct input *from_fd(int fd, const char *path, const struct input_options *options,
                             struct error *err) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        error_set(err, STATUS_BAD_INPUT, "%s: cannot open: %s", path, file_error_text(errno));
        return NULL;
    }
    if (S_ISDIR(status.st_mode)) {
        close(fd);
        error_set(err, STATUS_BAD_INPUT, "%s: cannot open: it is a folder; name the files in it",
                  path);
        return NULL;
    }
    file_note_read(&status);
    struct input *in = new_input(path, options, err);
    in->fd = fd;
    if (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0)
        in->file_size = (uint64_t)status.st_size;
    return attach(in, stream_from_fd(fd, in->file_size, &in->state), in->file_size);
}

struct input *input_open(const char *path, const struct input_options *options, struct error *err) {
    if (file_watch_is_on())
        return input_open_regular(path, options, err);
    if (strcmp(path, "-") == 0)
        return from_fd(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", options, err);
    return from_fd(open(path, O_RDONLY | O_CLOEXEC), path, options, err);
}

struct input *input_open_regular(const char *path, const struct input_options *options,
                                 struct error *err) {
    return from_fd(file_open_regular(path), path, options, err);
}

struct input *input_from_memory(const char *path, struct text bytes,
                                const struct input_options *options, struct error *err) {
    struct input *in = new_input(path, options, err);
    return attach(in, stream_from_memory(bytes, &in->state), bytes.len);
}

void input_close_file(struct input *in) {
    if (in->fd >= 0)
        close(in->fd);
    in->fd = -1;
}

void input_drop(struct input **in) {
    if (!*in)
        return;
    if ((*in)->prepared.data)
        (*in)->prepared.release((*in)->prepared.data);
    stream_close((*in)->stream);
    input_close_file(*in);
    memory_free((*in)->window);
    memory_free(*in);
    *in = NULL;
}

static void make_room(struct input *in) {
    size_t unread = input_available(in);
    size_t from = (size_t)(in->pos - in->window);
    if (from + unread + READ_BYTES / 4 <= in->capacity)
        return;
    if (unread > in->capacity / 2) {
        in->capacity *= 2;
        in->window = memory_resize(in->window, in->capacity + INPUT_PADDING, 1);
    }
    in->pos = memmove(place_for(in, in->delivered - unread), in->window + from, unread);
    in->end = in->pos + unread;
}

static bool check_size(const struct input *in, uint64_t size, uint64_t packed_size,
                       struct error *err) {
    uint64_t chosen = in->options->limits.input_bytes;
    uint64_t limit = chosen ? chosen : INPUT_BYTES_MAX;
    if (size > limit)
        return error_set(err, STATUS_BAD_INPUT,
                         "%s: larger than the input limit of %" PRIu64
                         " bytes, unpacked; raise it with --max-input SIZE",
                         in->path, limit);
    uint64_t counted = size - in->repetitive_bytes;
    if (!chosen && counted > ALWAYS_ALLOWED_BYTES && counted / EXPANSION_MAX > packed_size)
        return error_set(err, STATUS_BAD_INPUT,
                         "%s: unpacks to over %d times its size, which is the input limit; raise "
                         "it with --max-input SIZE",
                         in->path, EXPANSION_MAX);
    return true;
}

static void report_progress(struct input *in, uint64_t file_bytes) {
    if (in->options->progress)
        atomic_fetch_add(in->options->progress, file_bytes - in->progress_reported);
    in->progress_reported = file_bytes;
}

void input_adopt(struct input *in, const struct input_options *options, struct error *err) {
    uint64_t file_bytes = in->progress_reported;
    in->options = options;
    in->err = err;
    in->progress_reported = 0;
    report_progress(in, file_bytes);
}

bool input_more(struct input *in) {
    if (in->ended)
        return false;
    make_room(in);
    size_t used = (size_t)(in->end - in->window);
    size_t got = stream_read(in->stream, in->window + used, MIN(in->capacity - used, READ_BYTES));
    in->end = memset(in->window + used + got, 0, INPUT_PADDING);
    in->delivered += got;
    uint64_t waiting = atomic_load(&in->state.file_bytes_waiting);
    uint64_t file_bytes = atomic_load(&in->state.file_bytes_read);
    report_progress(in, file_bytes);
    if (!got && in->state.end == STREAM_BROKEN)
        input_fail_at(in, in->delivered, "%s", in->state.cause);
    uint64_t size = MAX(in->delivered, input_plain_size(in));
    // The ratio is taken to the packed bytes consumed so far, not to the file's size, so that a
    // large decompression bomb is stopped as early as a small one.
    bool allowed = check_size(in, size, in->transformed ? file_bytes - waiting : size, in->err);
    in->ended = !got || !allowed;
    in->exhausted = !got;
    return !in->ended;
}

bool input_skip(struct input *in, uint64_t len) {
    while (len > input_available(in)) {
        len -= input_available(in);
        in->pos = in->end;
        if (!input_more(in))
            return false;
    }
    in->pos += len;
    return true;
}

// A lone CR ends a line too. Looking a short way at a time keeps a file without LF linear.
static const char *find_line_end(const char *from, const char *end) {
    for (size_t len; (len = MIN((size_t)(end - from), 512)); from += len) {
        const char *feed = memchr(from, '\n', len);
        const char *ret = memchr(from, '\r', feed ? (size_t)(feed - from) : len);
        if (ret || feed)
            return ret ? ret : feed;
    }
    return NULL;
}

bool input_line(struct input *in, struct text *line) {
    uint64_t limit = in->options->limits.line_length;
    const char *found;
    for (size_t searched = 0; !(found = find_line_end(in->pos + searched, in->end));) {
        searched = input_available(in);
        if (searched > limit || !input_more(in))
            break;
    }
    size_t len = found ? (size_t)(found - in->pos) : input_available(in);
    if (len > limit)
        return error_set(in->err, STATUS_BAD_INPUT,
                         "%s: line %" PRIu64 ": too long" LIMIT_HINT("line-length"), in->path,
                         in->line_number + 1, limit);
    if (!found && (!len || input_cut_cause(in) || error_is_set(in->err)))
        return false;
    size_t ending = found ? 1 : 0;
    if (found && *found == '\r' && input_need(in, len + 2) && in->pos[len + 1] == '\n')
        ending = 2;
    *line = (struct text){in->pos, len};
    in->pos += len + ending;
    in->line_number++;
    return true;
}

const char *input_cut_cause(const struct input *in) {
    return in->exhausted && in->state.end == STREAM_CUT ? in->state.cause : NULL;
}

const char *input_find_damage(struct input *in) {
    if (!in->transformed || !in->file_size)
        return NULL;
    struct error *err = in->err, unreported = {0};
    in->err = &unreported;
    input_skip(in, UINT64_MAX);
    in->err = err;
    return in->exhausted && in->state.end == STREAM_BROKEN ? in->state.cause : NULL;
}

bool input_fail(struct input *in, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset_at(in->err, in->path, input_offset(in), format, arguments);
    va_end(arguments);
    return false;
}

bool input_fail_at(struct input *in, uint64_t offset, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset_at(in->err, in->path, offset, format, arguments);
    va_end(arguments);
    return false;
}

bool input_fail_line(const struct input *in, const char *format, ...) {
    LOCAL_BUFFER(cause);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    return error_set(in->err, STATUS_BAD_INPUT, "%s: line %" PRIu64 ": %s", in->path,
                     in->line_number, buffer_string(&cause));
}

uint64_t input_plain_size(const struct input *in) {
    return in->transformed ? 0 : in->file_size;
}

bool input_read_at(const struct input *in, uint64_t offset, void *out, size_t len,
                   struct error *err) {
    for (size_t done = 0; done < len;) {
        ssize_t got = pread(in->fd, (char *)out + done, len - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return error_set(err, STATUS_BAD_INPUT, "%s: byte %" PRIu64 ": cannot read: %s",
                             in->path, offset + done,
                             got ? strerror(errno) : "the file shrank while it was being read");
        done += (size_t)got;
    }
    if (in->options->progress)
        atomic_fetch_add(in->options->progress, len);
    return true;
}

void input_seek_forward(struct input *in, uint64_t offset) {
    if (offset <= in->delivered || in->ended || in->stream->peeked_len ||
        lseek(in->fd, (off_t)offset, SEEK_SET) < 0) {
        input_skip(in, offset - input_offset(in));
        return;
    }
    in->pos = in->end = memset(place_for(in, offset), 0, INPUT_PADDING);
    in->delivered = offset;
    atomic_store(&in->state.file_bytes_read, offset);
    report_progress(in, offset);
}

void input_finish(struct input *in) {
    in->pos = in->end;
    in->delivered = in->file_size;
    in->ended = true;
}
