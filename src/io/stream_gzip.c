#include "io/stream.h"

#include "base/memory.h"

#include <isa-l/igzip_lib.h>

enum { PACKED_BYTES = 256 * 1024, HEADER_BYTES_MAX = 128 * 1024, OUT_BYTES_MAX = 1 << 30 };

struct gzip_stream {
    struct stream stream;
    struct inflate_state inflate;
    bool in_member, ended;
    uint8_t packed[PACKED_BYTES];
};

// Tops the packed bytes up to `wanted`, and returns whether there are any.
static bool refill(struct gzip_stream *gzip, size_t wanted) {
    struct inflate_state *inflate = &gzip->inflate;
    if (inflate->avail_in >= wanted)
        return true;
    memmove(gzip->packed, inflate->next_in, inflate->avail_in);
    inflate->next_in = gzip->packed;
    for (size_t got = 1; got && inflate->avail_in < wanted; inflate->avail_in += (uint32_t)got)
        got = stream_read(gzip->stream.below, (char *)gzip->packed + inflate->avail_in,
                          PACKED_BYTES - inflate->avail_in);
    return inflate->avail_in > 0;
}

// Starts the next gzip member, if there is one. A file may hold several, and zeros as padding.
static bool begin_member(struct gzip_stream *gzip) {
    struct inflate_state *inflate = &gzip->inflate;
    for (; refill(gzip, 1) && *inflate->next_in == 0; inflate->next_in++)
        inflate->avail_in--;
    if (!refill(gzip, HEADER_BYTES_MAX)) // ISA-L cannot resume inside a header
        return false;
    if (*inflate->next_in != 0x1F)
        return stream_fail(&gzip->stream, STREAM_BROKEN, "other bytes follow the gzip data");
    isal_inflate_reset(inflate);
    inflate->crc_flag = ISAL_GZIP;
    gzip->in_member = true;
    return true;
}

static bool inflate_some(struct gzip_stream *gzip) {
    struct inflate_state *inflate = &gzip->inflate;
    if (!gzip->in_member && !begin_member(gzip))
        return false;
    bool had_input = refill(gzip, 1);
    uint32_t room = inflate->avail_out;
    int result = isal_inflate(inflate);
    if (result == ISAL_INCORRECT_CHECKSUM)
        return stream_fail(&gzip->stream, STREAM_BROKEN, "damaged gzip data: wrong checksum");
    if (result < 0)
        return stream_fail(&gzip->stream, STREAM_BROKEN, "damaged gzip data");
    gzip->in_member = inflate->block_state != ISAL_BLOCK_FINISH;
    if (gzip->in_member && !had_input && inflate->avail_out == room)
        return stream_fail(&gzip->stream, STREAM_CUT, "the gzip data is cut off");
    return true;
}

static size_t read_gzip(struct stream *stream, char *out, size_t capacity) {
    struct gzip_stream *gzip = (struct gzip_stream *)stream;
    uint32_t room = (uint32_t)MIN(capacity, OUT_BYTES_MAX);
    gzip->inflate.next_out = (uint8_t *)out;
    gzip->inflate.avail_out = room;
    while (!gzip->ended && gzip->inflate.avail_out > 0)
        gzip->ended = !inflate_some(gzip);
    stream_note_waiting(stream, gzip->inflate.avail_in);
    return room - gzip->inflate.avail_out;
}

struct stream *stream_gzip(struct stream *below) {
    struct gzip_stream *gzip = NEW(struct gzip_stream);
    gzip->stream = (struct stream){.read = read_gzip, .below = below, .state = below->state};
    isal_inflate_init(&gzip->inflate);
    gzip->inflate.next_in = gzip->packed;
    return &gzip->stream;
}
