// heaptrack's log: tables of strings, addresses and stacks, between the allocations and releases
// that use them. Each line is a letter and hexadecimal fields.
#include "base/words.h"
#include "read/heaps/replay.h"
#include "read/reader.h"

enum { FILE_VERSION_MAX = 3, SIZED_STRINGS_VERSION = 3 };

// heaptrack unwinds 64 frames, and then drops two of its own.
enum { CUT_DEPTH = 62 };

// One short line can repeat an address with any number of inlined functions.
enum { FRAMES_PER_BYTE_MAX = 16 };

struct trace_node {
    stack_id stack;
    uint32_t depth; // without inlined functions
};

struct heaptrack {
    struct input *in;
    struct builder *builder;
    struct heap heap;
    struct replay replay;
    uint64_t version, page_size, frames_added;
    bool in_command, has_ending;

    // Row 0 of each is "none", as in the file.
    VECTOR(struct text) strings;
    u64_vector address_ends; // of each address's run of `frames`, which is outermost first
    VECTOR(struct trace_node) nodes;

    u32_vector frames;
    u64_vector fields; // of the line in hand
    struct arena string_bytes;
};

static void heaptrack_free(struct heaptrack *log) {
    heap_free(&log->heap);
    replay_free(&log->replay);
    vector_free(&log->strings);
    vector_free(&log->address_ends);
    vector_free(&log->nodes);
    vector_free(&log->frames);
    vector_free(&log->fields);
    arena_free(&log->string_bytes);
}

// False if anything else is there, or fewer than `least`.
static bool split_fields(u64_vector *fields, struct text rest, size_t least) {
    fields->len = 0;
    for (struct text word; (word = text_take_word(&rest)).len;) {
        uint64_t number;
        if (!text_to_hex(word, &number))
            return false;
        VECTOR_PUSH(fields, number);
    }
    return fields->len >= least;
}

// Each of these takes what follows the letter, and returns what is wrong with it, or NULL.

static const char *read_string(struct heaptrack *log, struct text rest) {
    uint64_t len = UINT64_MAX;
    if (log->version >= SIZED_STRINGS_VERSION && !text_to_hex(text_take_word(&rest), &len))
        return "expected 's LENGTH TEXT'";
    struct text text = text_trim(text_head(text_after(rest, rest.len > 0), len));
    VECTOR_PUSH(&log->strings, (struct text){arena_copy(&log->string_bytes, text), text.len});
    return NULL;
}

static const char *read_address(struct heaptrack *log, struct text rest) {
    enum { ADDRESS, MODULE, FIRST_SITE, SITE_FIELDS = 3 };
    u64_vector *fields = &log->fields;
    if (!split_fields(fields, rest, FIRST_SITE))
        return "expected 'i ADDRESS MODULE', and then functions, files and lines";
    size_t sites = MAX((fields->len - FIRST_SITE + SITE_FIELDS - 1) / SITE_FIELDS, 1);
    VECTOR_EXTEND(fields, FIRST_SITE + sites * SITE_FIELDS);
    for (size_t i = MODULE; i < fields->len; i++)
        if (fields->items[i] >= log->strings.len && (i == MODULE || i % SITE_FIELDS != 1))
            return "a string is used but not defined";
    const struct text *strings = log->strings.items;
    struct frame frame = {.address = fields->items[ADDRESS]};
    frame.library = heap_library(log->builder, strings[fields->items[MODULE]]);
    for (size_t i = sites; i-- > 0; frame.flags = FRAME_INLINED) {
        const uint64_t *site = &fields->items[FIRST_SITE + i * SITE_FIELDS];
        frame.site.file = builder_source_path(log->builder, strings[site[1]]);
        frame.site.line = site[2] <= INT32_MAX ? (uint32_t)site[2] : 0;
        VECTOR_PUSH(&log->frames, heap_named_frame(log->builder, frame, strings[site[0]]));
    }
    VECTOR_PUSH(&log->address_ends, log->frames.len);
    return NULL;
}

static bool add_node(struct heaptrack *log, uint64_t address, uint64_t parent) {
    if (address >= log->address_ends.len || parent >= log->nodes.len)
        return false;
    struct trace_node node = log->nodes.items[parent];
    const uint64_t *ends = log->address_ends.items;
    for (uint64_t at = address ? ends[address - 1] : 0; at < ends[address]; at++) {
        node.stack = builder_stack(log->builder, node.stack, log->frames.items[at]);
        log->frames_added++;
    }
    node.depth++;
    VECTOR_PUSH(&log->nodes, node);
    return true;
}

static const char *read_node(struct heaptrack *log, struct text rest) {
    if (!split_fields(&log->fields, rest, 2))
        return "expected 't ADDRESS PARENT'";
    return add_node(log, log->fields.items[0], log->fields.items[1])
               ? NULL
               : "an address or a stack is used but not defined";
}

static bool add_kind(struct heaptrack *log, uint64_t size, uint64_t number) {
    if (number >= log->nodes.len)
        return false;
    struct trace_node node = log->nodes.items[number];
    replay_add_kind(&log->replay, size, heap_without_allocator(&log->heap, node.stack),
                    node.depth >= CUT_DEPTH);
    return true;
}

static const char *read_kind(struct heaptrack *log, struct text rest) {
    if (!split_fields(&log->fields, rest, 2))
        return "expected 'a SIZE STACK'";
    return add_kind(log, log->fields.items[0], log->fields.items[1])
               ? NULL
               : "a stack is used but not defined";
}

static const char *read_event(struct heaptrack *log, struct text rest, bool allocates) {
    if (!split_fields(&log->fields, rest, 1) || log->fields.len > 1)
        return "expected one number after '+' or '-'";
    if (log->fields.items[0] >= log->replay.kinds.len)
        return "a kind of allocation is used but not defined";
    return replay_event(&log->replay, log->fields.items[0], allocates)
               ? NULL
               : "this releases a block that is not allocated";
}

static const char *read_measure(struct heaptrack *log, struct text rest, char letter) {
    if (!split_fields(&log->fields, rest, letter == 'I' ? 2 : 1))
        return "expected a hexadecimal number";
    uint64_t number = log->fields.items[0];
    if (letter == 'I')
        log->page_size = number;
    else if (letter == 'c')
        replay_advance(&log->replay, (double)number * 1e6);
    else if (log->page_size)
        replay_note_resident(&log->replay, (double)number * (double)log->page_size);
    return NULL;
}

static const char *read_other(struct heaptrack *log, struct text rest, char letter) {
    if (log->in_command)
        return "part of the command";
    if (letter == 'x' || letter == 'm')
        return "this is from 'heaptrack --raw', which has no names yet; run the command that "
               "heaptrack printed to interpret it, or record without --raw";
    if (letter == 'v')
        return "a second recording starts here; give each as its own argument";
    if (letter == 'X')
        heap_note_command(log->builder, rest);
    return char_is_letter(letter) ? NULL : "not a line of heaptrack's";
}

static const char *read_line(struct heaptrack *log, char letter, struct text rest) {
    if (rest.len && !char_is_space(rest.data[0]))
        return "not a line of heaptrack's";
    switch (letter) {
    case 's':
        return read_string(log, rest);
    case 'i':
        return read_address(log, rest);
    case 't':
        return read_node(log, rest);
    case 'a':
        return read_kind(log, rest);
    case '+':
    case '-':
        return read_event(log, rest, letter == '+');
    case 'I':
    case 'c':
    case 'R':
        return read_measure(log, rest, letter);
    default:
        return read_other(log, rest, letter);
    }
}

// Takes up to seven lower-case hexadecimal digits and then `end`. It works on all of them at once,
// since a branch on their number cannot be predicted.
static ALWAYS_INLINE bool take_plain_field(const char **at, char end, uint64_t *value) {
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    // A digit has the bit 0x10, and a letter 0x40. White space and the padding have neither.
    unsigned len = (unsigned)__builtin_ctzll((~(word | word >> 2) & 0x10 * ones) | 1ULL << 60) / 8;
    uint64_t digits = ((word & 0x0F * ones) + 9 * (word >> 6 & ones)) & 0x0F * ones;
    uint64_t respelled = digits + '0' * ones + ('a' - '0' - 10) * ((digits + 6 * ones) >> 4 & ones);
    if (UNLIKELY(!len || (*at)[len] != end || (respelled ^ word) << (64 - 8 * len)))
        return false;
    digits = __builtin_bswap64(digits) >> (64 - 8 * len);
    digits = (digits | digits >> 4) & 0x00FF00FF00FF00FFU;
    digits = (digits | digits >> 8) & 0x0000FFFF0000FFFFU;
    *value = (digits | digits >> 16) & 0xFFFFFFFFU;
    *at += len + 1;
    return true;
}

// Most of a file is lines such as "+ 1f".
static void read_plain_events(struct heaptrack *log) {
    struct input *in = log->in;
    const char *line = in->pos;
    uint64_t lines = 0;
    for (; ((line[0] - '+') & ~('-' - '+')) == 0 && line[1] == ' '; lines++) { // '+' or '-'
        const char *at = line + 2;
        uint64_t kind;
        if (!take_plain_field(&at, '\n', &kind) || kind >= log->replay.kinds.len ||
            !replay_event(&log->replay, kind, line[0] == '+'))
            break;
        line = at;
    }
    in->line_number += lines;
    in->repetitive_bytes += (uint64_t)(line - in->pos);
    in->pos = line;
}

// Most of the rest are stack nodes and kinds.
static bool read_plain_definition(struct heaptrack *log) {
    struct input *in = log->in;
    const char *at = in->pos + 2;
    char letter = in->pos[0];
    uint64_t first, second;
    if ((letter != 't' && letter != 'a') || in->pos[1] != ' ' ||
        !take_plain_field(&at, ' ', &first) || !take_plain_field(&at, '\n', &second) ||
        !(letter == 't' ? add_node(log, first, second) : add_kind(log, first, second)))
        return false;
    in->pos = at;
    in->line_number++;
    return true;
}

static bool check_frames_added(const struct heaptrack *log) {
    const struct input *in = log->in;
    uint64_t limit = in->options->limits.stack_depth;
    return log->frames_added <= limit ||
           log->frames_added - limit <= input_offset(in) * FRAMES_PER_BYTE_MAX ||
           input_fail_line(
               in, "inlined functions make the stacks too deep" LIMIT_HINT("stack-depth"), limit);
}

// A shortcut, which leaves anything odd to read_line.
static bool read_plain_lines(struct heaptrack *log) {
    while (check_frames_added(log)) {
        read_plain_events(log);
        if (!read_plain_definition(log))
            return true;
    }
    return false;
}

static bool read_lines(struct heaptrack *log) {
    struct input *in = log->in;
    for (struct text line; read_plain_lines(log) && input_line(in, &line);) {
        bool is_unfinished = text_end(line) == in->pos;
        line = text_trim_end(line);
        log->has_ending |= text_starts_with(line, "# strings: ");
        if (!line.len || line.data[0] == '#' || (is_unfinished && !log->has_ending))
            continue;
        const char *fault = read_line(log, line.data[0], text_after(line, 1));
        // The command is written as it was given, with any line breaks in it.
        if (fault && !log->in_command)
            return input_fail_line(log->in, "%s", fault);
        log->in_command = fault || line.data[0] == 'X';
    }
    return !error_is_set(in->err);
}

// The first line: "v PROGRAM_VERSION FILE_VERSION".
static bool split_versions(u64_vector *fields, struct text line) {
    return text_is(text_take_word(&line), "v") && split_fields(fields, line, 1) && fields->len <= 2;
}

static bool read_versions(struct heaptrack *log) {
    struct text line = {"", 0};
    while (input_line(log->in, &line) && !text_trim(line).len)
        continue;
    if (error_is_set(log->in->err) || !split_versions(&log->fields, line))
        return input_fail_line(log->in, "expected heaptrack's 'v PROGRAM_VERSION FILE_VERSION'");
    log->version = log->fields.len > 1 ? log->fields.items[1] : 0;
    if (!log->version || log->version > FILE_VERSION_MAX)
        return input_fail_line(log->in,
                               "profq reads heaptrack's file versions 1 to 3, and this is another");
    struct source *source = builder_source(log->builder);
    source->producer = builder_string(log->builder, text_of("heaptrack"));
    source->version = builder_number(log->builder, (int64_t)log->version);
    return true;
}

static bool read_heaptrack(struct input *in, struct builder *builder) {
    SCOPED(heaptrack_free)
    struct heaptrack log = {.in = in, .builder = builder, .heap = {.builder = builder}};
    if (!read_versions(&log) ||
        !heap_offer_weights(&log.heap, ALLOC_SPACE, PEAK_SPACE, ALLOC_SPACE, 0))
        return false;
    replay_start(&log.replay, &log.heap);
    VECTOR_PUSH(&log.strings, text_of(""));
    VECTOR_EXTEND(&log.address_ends, 1);
    VECTOR_EXTEND(&log.nodes, 1);
    if (!read_lines(&log))
        return false;
    replay_finish(&log.replay);
    heap_warn_of_cut_stacks(&log.heap, "heaptrack has no setting for it, but DHAT and jemalloc go "
                                       "deeper");
    if (!log.has_ending && !input_cut_cause(in))
        builder_warn(builder, "cut-short",
                     "ends at line %" PRIu64 ", before heaptrack's last lines; it was read that "
                     "far, so what is in use may not have leaked",
                     in->line_number);
    return true;
}

// The second line is needed too, since "v 10400" alone is also a folded stack.
static bool sniff_heaptrack(struct text head, bool whole) {
    (void)whole;
    head = text_trim(head);
    if (!text_starts_with(head, "v "))
        return false;
    struct text first_line = text_take_line(&head);
    SCOPED(vector_free) u64_vector fields = {0};
    struct text letter = text_take_word(&head);
    return split_versions(&fields, first_line) && letter.len == 1 &&
           text_has_any(letter, fields.len == 2 ? "XxIsmAS#" : "Xx") && fields.items[0] >> 16;
}

const struct reader heaptrack_reader = {
    .name = "heaptrack",
    .description = "heaptrack's log of allocations",
    .sniff = sniff_heaptrack,
    .read = read_heaptrack,
};
