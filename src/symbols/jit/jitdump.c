#include "symbols/jit/jitdump.h"

#include "io/cursor.h"

enum { MAGIC_BYTES = 4, FILE_HEADER_BYTES = 40, RECORD_HEADER_BYTES = 16 };
enum { RECORD_LOAD = 0, RECORD_MOVE = 1, RECORD_LINES = 2 };
enum { FLAG_COUNTER_TIMES = 1 };

// V8 signs the header's padding. It adds the size of the ELF header that `perf inject` will write
// to the address of each line.
static const uint32_t V8_PADDING = 0xDEADBEEF;
enum { V8_LINE_SHIFT = 0x40 };

struct jitdump {
    struct input *in;
    struct code_map *map;
    bool big_endian;
    uint64_t line_shift;
    uint64_t code_loaded; // in bytes, so far
    // Both hold a place in a vector, counted from 1.
    struct id_map piece_of_index, lines_of_address;
    VECTOR(struct code_piece) awaiting_load; // only their lines are set
    VECTOR(struct code_line) lines;
};

bool jitdump_sniff(struct input *in) {
    input_need(in, MAGIC_BYTES);
    return text_starts_with(input_window(in), "DTiJ") || text_starts_with(input_window(in), "JiTD");
}

static bool read_header(struct jitdump *dump) {
    struct input *in = dump->in;
    if (!input_need(in, FILE_HEADER_BYTES))
        return input_fail(in, "the jitdump header is cut short");
    dump->big_endian = in->pos[0] == 'J';
    struct cursor header = cursor_over(input_window(in), dump->big_endian);
    cursor_take(&header, MAGIC_BYTES + sizeof(uint32_t)); // the version tells nothing
    uint32_t size = cursor_u32(&header);
    dump->map->elf_machine = cursor_u32(&header);
    dump->line_shift = cursor_u32(&header) == V8_PADDING ? V8_LINE_SHIFT : 0;
    dump->map->pid = cursor_u32(&header);
    cursor_u64(&header); // when the file was opened
    dump->map->timed = !(cursor_u64(&header) & FLAG_COUNTER_TIMES);
    if (size < FILE_HEADER_BYTES)
        return input_fail(in, "a jitdump header cannot be %" PRIu32 " bytes long", size);
    dump->map->cut_short = !input_skip(in, size);
    return true;
}

static void add_piece(struct jitdump *dump, struct code_piece piece, uint64_t code_index) {
    VECTOR_PUSH(&dump->map->pieces, piece);
    *id_map_at(&dump->piece_of_index, code_index) = (uint32_t)dump->map->pieces.len;
}

// Loads and moves start with a pid, a tid and an address that is not the code's.
static void skip_owner(struct cursor *body) {
    cursor_take(body, 2 * sizeof(uint32_t) + sizeof(uint64_t));
}

static void read_load(struct jitdump *dump, struct cursor *body, uint64_t time) {
    skip_owner(body);
    uint64_t start = cursor_u64(body);
    uint32_t *awaiting = id_map_at(&dump->lines_of_address, start);
    struct code_piece piece = {0};
    if (*awaiting)
        piece = dump->awaiting_load.items[*awaiting - 1];
    *awaiting = 0;
    piece.start = start;
    piece.time = time;
    piece.size = cursor_u64(body);
    uint64_t code_index = cursor_u64(body);
    piece.name = string_pool_intern(&dump->map->strings, cursor_string(body));
    piece.packed_start = dump->code_loaded;
    dump->code_loaded += piece.size;
    if (piece.size <= cursor_left(body)) { // some runtimes leave the code out
        piece.code = cursor_take(body, piece.size);
        piece.code.data = arena_copy(&dump->map->bytes, piece.code);
    }
    add_piece(dump, piece, code_index);
}

static void read_move(struct jitdump *dump, struct cursor *body, uint64_t time) {
    skip_owner(body);
    cursor_u64(body); // the old address
    uint64_t start = cursor_u64(body);
    uint64_t size = cursor_u64(body);
    uint64_t code_index = cursor_u64(body);
    uint32_t known = id_map_get(&dump->piece_of_index, code_index);
    if (!known)
        return;
    struct code_piece piece = dump->map->pieces.items[known - 1];
    piece.start = start;
    piece.size = size;
    piece.time = time;
    add_piece(dump, piece, code_index);
}

static int compare_offsets(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct code_line *)a)->offset, ((const struct code_line *)b)->offset);
}

// Node 20 sometimes writes stray memory for a file name. Its zero bytes throw every later entry
// out of step, which leaves more than padding at the end of the record.
static bool has_only_padding(struct cursor rest) {
    struct text bytes = cursor_take(&rest, cursor_left(&rest));
    for (size_t i = 0; i < bytes.len; i++)
        if (bytes.data[i])
            return false;
    return true;
}

static void read_lines(struct jitdump *dump, struct cursor *body) {
    uint64_t start = cursor_u64(body);
    string_id file = 0;
    dump->lines.len = 0;
    for (uint64_t left = cursor_u64(body); left && !body->overrun; left--) {
        uint64_t offset = cursor_u64(body) - start;
        uint32_t line = cursor_u32(body);
        cursor_u32(body); // the discriminator
        struct text name = cursor_string(body);
        if (!text_is(name, "\xFF")) // which repeats the file before
            file = string_pool_intern(&dump->map->strings, name);
        offset -= MIN(offset, dump->line_shift);
        VECTOR_PUSH(&dump->lines, (struct code_line){offset, file, line});
    }
    if (!dump->lines.len || !has_only_padding(*body))
        return;
    VECTOR_SORT(&dump->lines, compare_offsets, NULL);
    size_t bytes = dump->lines.len * sizeof(struct code_line);
    struct code_piece piece = {
        .lines = memcpy(arena_alloc(&dump->map->bytes, bytes), dump->lines.items, bytes),
        .line_count = dump->lines.len};
    VECTOR_PUSH(&dump->awaiting_load, piece);
    *id_map_at(&dump->lines_of_address, start) = (uint32_t)dump->awaiting_load.len;
}

static bool read_records(struct jitdump *dump) {
    struct input *in = dump->in;
    while (input_need(in, RECORD_HEADER_BYTES)) {
        struct cursor header = cursor_over(input_window(in), dump->big_endian);
        uint32_t kind = cursor_u32(&header);
        uint32_t size = cursor_u32(&header);
        uint64_t time = cursor_u64(&header);
        if (!size && !kind) // the unwritten rest of a file that was sized in advance
            break;
        if (size < RECORD_HEADER_BYTES)
            return input_fail(in, "a jitdump record cannot be %" PRIu32 " bytes long", size);
        if (!input_need(in, size))
            break;
        struct cursor body = cursor_over(text_head(input_window(in), size), dump->big_endian);
        cursor_take(&body, RECORD_HEADER_BYTES);
        if (kind == RECORD_LOAD)
            read_load(dump, &body, time);
        else if (kind == RECORD_MOVE)
            read_move(dump, &body, time);
        else if (kind == RECORD_LINES)
            read_lines(dump, &body);
        if (body.overrun)
            return input_fail(in, "a jitdump record of %" PRIu32 " bytes is too short for its kind",
                              size);
        in->pos += size;
    }
    dump->map->cut_short = dump->map->cut_short || input_available(in) > 0;
    return true;
}

bool jitdump_read(struct input *in, struct code_map *map) {
    struct jitdump dump = {.in = in, .map = map};
    bool read = read_header(&dump) && read_records(&dump);
    id_map_free(&dump.piece_of_index);
    id_map_free(&dump.lines_of_address);
    vector_free(&dump.awaiting_load);
    vector_free(&dump.lines);
    return read;
}
