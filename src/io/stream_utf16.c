// UTF-16 to UTF-8. With iconv a whole run on a large file takes a quarter longer, and iconv stops
// at half a surrogate pair, which Windows and JavaScript allow in a name.
#include "io/stream.h"

#include "base/memory.h"
#include "base/utf8.h"

enum { RAW_BYTES = 64 * 1024, PAIR_BYTES = 4 };

struct utf16_stream {
    struct stream stream;
    bool big_endian;
    size_t pos, len;
    char raw[RAW_BYTES];
};

// Returns how many bytes are at hand, which is a whole surrogate pair unless the file ends.
static size_t refill(struct utf16_stream *utf16) {
    if (utf16->len - utf16->pos >= PAIR_BYTES)
        return utf16->len - utf16->pos;
    utf16->len -= utf16->pos;
    memmove(utf16->raw, utf16->raw + utf16->pos, utf16->len);
    utf16->pos = 0;
    for (size_t got = 1; got && utf16->len < PAIR_BYTES; utf16->len += got)
        got = stream_read(utf16->stream.below, utf16->raw + utf16->len, RAW_BYTES - utf16->len);
    return utf16->len;
}

static uint32_t next_unit(const struct utf16_stream *utf16) {
    const unsigned char *bytes = (const unsigned char *)utf16->raw + utf16->pos;
    return (uint32_t)bytes[!utf16->big_endian] << 8 | bytes[utf16->big_endian];
}

static size_t read_utf16(struct stream *stream, char *out, size_t capacity) {
    struct utf16_stream *utf16 = (struct utf16_stream *)stream;
    size_t len = 0;
    while (capacity - len >= 4) {
        size_t available = refill(utf16);
        if (available == 1)
            stream_fail(stream, STREAM_CUT, "the UTF-16 text is cut off inside a character");
        if (available < 2)
            break;
        uint32_t code = next_unit(utf16);
        utf16->pos += 2;
        if (utf16_is_high(code) && available >= PAIR_BYTES && utf16_is_low(next_unit(utf16))) {
            code = utf16_combine(code, next_unit(utf16));
            utf16->pos += 2;
        }
        len += utf8_encode(code, out + len);
    }
    return len;
}

struct stream *stream_utf16(struct stream *below, bool big_endian) {
    struct utf16_stream *utf16 = NEW(struct utf16_stream);
    utf16->stream = (struct stream){.read = read_utf16, .below = below, .state = below->state};
    utf16->big_endian = big_endian;
    return &utf16->stream;
}
