// UTF-16 to UTF-8. glibc's iconv does this only with a module that small systems leave out.
#include "io/stream.h"

#include "base/memory.h"
#include "base/utf8.h"

enum { RAW_BYTES = 64 * 1024, UNIT_BYTES = 2, CHARACTER_BYTES_MAX = 4 };

struct utf16_stream {
    struct stream stream;
    bool big_endian;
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

static uint32_t peek_unit(const struct utf16_stream *utf16) {
    uint32_t first = (uint8_t)utf16->next[0], second = (uint8_t)utf16->next[1];
    return utf16->big_endian ? first << 8 | second : second << 8 | first;
}

static uint32_t take_unit(struct utf16_stream *utf16) {
    uint32_t unit = peek_unit(utf16);
    utf16->next += UNIT_BYTES;
    utf16->left -= UNIT_BYTES;
    return unit;
}

// Windows and JavaScript allow half a surrogate pair in a name.
static uint32_t take_character(struct utf16_stream *utf16) {
    uint32_t unit = take_unit(utf16);
    if (utf16_is_high(unit) && utf16->left >= UNIT_BYTES && utf16_is_low(peek_unit(utf16)))
        return utf16_combine(unit, take_unit(utf16));
    return utf16_is_high(unit) || utf16_is_low(unit) ? UTF8_REPLACEMENT : unit;
}

static size_t read_utf16(struct stream *stream, char *out, size_t capacity) {
    struct utf16_stream *utf16 = (struct utf16_stream *)stream;
    refill(utf16);
    if (utf16->left == 1)
        return stream_fail(stream, STREAM_CUT, "the UTF-16 text is cut off inside a character");
    if (!utf16->left)
        return 0;
    size_t len = 0;
    do
        len += utf8_encode(take_character(utf16), out + len);
    while (utf16->left >= CHARACTER_BYTES_MAX && capacity - len >= CHARACTER_BYTES_MAX);
    return len;
}

struct stream *stream_utf16(struct stream *below, bool big_endian) {
    struct utf16_stream *utf16 = NEW(struct utf16_stream);
    utf16->stream = (struct stream){.read = read_utf16, .below = below, .state = below->state};
    utf16->big_endian = big_endian;
    utf16->next = utf16->raw;
    return &utf16->stream;
}
