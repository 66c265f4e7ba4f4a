// UTF-16 to UTF-8.
#include "io/stream.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>

enum { RAW_BYTES = 64 * 1024, UNIT_BYTES = 2, CHARACTER_BYTES_MAX = 4 };

struct utf16_stream {
    struct stream stream;
    iconv_t converter;
    bool is_open;
    char *next; // in `raw`
    size_t left;
    char raw[RAW_BYTES];
};

// Makes a whole character available, unless the file ends first.
static void refill(struct utf16_stream *utf16) {
    if (utf16->left >= CHARACTER_BYTES_MAX)
        return;
    utf16->next = memmove(utf16->raw, utf16->next, utf16->left);
    for (size_t got = 1; got && utf16->left < CHARACTER_BYTES_MAX; utf16->left += got)
        got = stream_read(utf16->stream.below, utf16->raw + utf16->left, RAW_BYTES - utf16->left);
}

static size_t read_utf16(struct stream *stream, char *out, size_t capacity) {
    struct utf16_stream *utf16 = (struct utf16_stream *)stream;
    if (!utf16->is_open)
        return 0;
    refill(utf16);
    if (utf16->left == 1)
        return stream_fail(stream, STREAM_CUT, "the UTF-16 text is cut off inside a character");
    if (!utf16->left)
        return 0;
    size_t room = capacity;
    iconv(utf16->converter, &utf16->next, &utf16->left, &out, &room);
    if (room < capacity)
        return capacity - room;
    // iconv stopped at half a surrogate pair, which Windows and JavaScript allow in a name.
    utf16->next += UNIT_BYTES;
    utf16->left -= UNIT_BYTES;
    return utf8_encode(UTF8_REPLACEMENT, out);
}

static void release_utf16(struct stream *stream) {
    struct utf16_stream *utf16 = (struct utf16_stream *)stream;
    if (utf16->is_open)
        iconv_close(utf16->converter);
}

struct stream *stream_utf16(struct stream *below, bool big_endian) {
    struct utf16_stream *utf16 = NEW(struct utf16_stream);
    utf16->stream = (struct stream){
        .read = read_utf16, .release = release_utf16, .below = below, .state = below->state};
    utf16->next = utf16->raw;
    utf16->converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    utf16->is_open = (intptr_t)utf16->converter != -1;
    if (!utf16->is_open)
        stream_fail(below, STREAM_BROKEN, "iconv cannot convert UTF-16: %s", strerror(errno));
    return &utf16->stream;
}
