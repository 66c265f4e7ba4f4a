// Python's cProfile: one dictionary in the marshal format, from (file, line, name) to (primitive
// calls, calls, self seconds, total seconds, callers). Callers are a dictionary with the same keys.
#include "io/cursor.h"
#include "read/call_graph/graph.h"
#include "read/reader.h"

enum { TAKES_SLOT = 0x80, KEY_ITEMS = 3, FIGURES = 4 };
static const double NUMBER_MAX = 1e20;

// An object that a later one can repeat.
struct object {
    enum object_kind { OBJECT_OTHER, OBJECT_NUMBER, OBJECT_STRING, OBJECT_KEY, OBJECT_CALL } kind;
    uint32_t id; // a string, a key's frame, or where a call's figures are in `saved`
    double number;
};

struct pstats {
    struct input *in;
    struct builder *builder;
    struct graph *graph;
    VECTOR(struct object) slots;
    u32_vector interned; // Python 2's strings that can be repeated
    double_vector saved;
    double sum;
};

static void pstats_free(struct pstats *pstats) {
    vector_free(&pstats->slots);
    vector_free(&pstats->interned);
    vector_free(&pstats->saved);
}

static bool failed(const struct pstats *pstats) {
    return error_is_set(pstats->in->err);
}

// After a failure the bytes are none, and read as zeros.
static ALWAYS_INLINE struct cursor take(struct pstats *pstats, size_t len) {
    struct input *in = pstats->in;
    if (UNLIKELY(!input_need(in, len))) {
        input_fail_at(in, input_offset(in) + input_available(in),
                      "the file ends inside its dictionary; let the profiled program finish");
        len = 0;
    }
    in->pos += len;
    return cursor_over((struct text){in->pos - len, len}, false);
}

static ALWAYS_INLINE uint64_t take_unsigned(struct pstats *pstats, size_t size) {
    struct cursor bytes = take(pstats, size);
    return cursor_unsigned(&bytes, size);
}

static struct text take_text(struct pstats *pstats, size_t length_size) {
    uint64_t len = take_unsigned(pstats, length_size);
    uint64_t limit = pstats->in->options->limits.name_length;
    if (len > limit)
        input_fail(pstats->in, "a name of %" PRIu64 " bytes is too long" LIMIT_HINT("name-length"),
                   len, limit);
    struct cursor bytes = take(pstats, len > limit ? 0 : len);
    return text_between(bytes.pos, bytes.end);
}

// The start of an object.
struct opening {
    char type;
    size_t slot; // from 1; 0 if it takes none
    uint64_t offset;
};

static ALWAYS_INLINE struct opening open_object(struct pstats *pstats) {
    uint64_t offset = input_offset(pstats->in);
    uint64_t byte = take_unsigned(pstats, 1);
    if (byte & TAKES_SLOT)
        VECTOR_PUSH(&pstats->slots, (struct object){0});
    return (struct opening){(char)(byte & ~(uint64_t)TAKES_SLOT),
                            byte & TAKES_SLOT ? pstats->slots.len : 0, offset};
}

static ALWAYS_INLINE struct object close_object(struct pstats *pstats, struct opening opening,
                                                struct object object, enum object_kind wanted) {
    static const char *const names[] = {"", "a number", "a string", "a function's key",
                                        "a call's four figures"};
    // That module names its root by a code object, and has only a count for each caller.
    if (opening.type == 'c' || (wanted == OBJECT_CALL && object.kind == OBJECT_NUMBER))
        input_fail_at(pstats->in, opening.offset,
                      "this is from Python's 'profile' module, which does not time each caller; "
                      "record with 'python3 -m cProfile -o FILE'");
    else if (object.kind != wanted)
        input_fail_at(pstats->in, opening.offset, "expected %s", names[wanted]);
    if (opening.slot)
        pstats->slots.items[opening.slot - 1] = object;
    return object.kind == wanted ? object : (struct object){0};
}

static double take_long(struct pstats *pstats) {
    enum { DIGIT_BITS = 15, DIGITS_MAX = 5 };
    uint64_t digits = take_unsigned(pstats, 4); // negative for a negative number
    double number = digits > DIGITS_MAX ? HUGE_VAL : 0;
    for (int at = 0; digits <= DIGITS_MAX && at < (int)digits; at++)
        number += ldexp((double)take_unsigned(pstats, 2), at * DIGIT_BITS);
    return number;
}

static struct object string_object(struct pstats *pstats, size_t length_size) {
    return (struct object){OBJECT_STRING,
                           builder_string(pstats->builder, take_text(pstats, length_size)), 0};
}

// Anything but a container, of which it reads only a repeat.
static ALWAYS_INLINE struct object read_simple(struct pstats *pstats, char type) {
    struct object object = {.kind = OBJECT_NUMBER};
    uint64_t bits;
    switch (type) {
    case 'i':
        object.number = (int32_t)take_unsigned(pstats, 4);
        return object;
    case 'I':
        object.number = (double)(int64_t)take_unsigned(pstats, 8);
        return object;
    case 'l':
        object.number = take_long(pstats);
        return object;
    case 'g':
        bits = take_unsigned(pstats, 8);
        memcpy(&object.number, &bits, sizeof bits);
        return object;
    case 'f':
        return text_to_double(take_text(pstats, 1), &object.number) ? object : (struct object){0};
    case 'z':
    case 'Z':
        return string_object(pstats, 1);
    case 'a':
    case 'A':
    case 'u':
    case 's':
        return string_object(pstats, 4);
    case 't':
        object = string_object(pstats, 4);
        VECTOR_PUSH(&pstats->interned, object.id);
        return object;
    case 'R':
        bits = take_unsigned(pstats, 4);
        return bits < pstats->interned.len
                   ? (struct object){OBJECT_STRING, pstats->interned.items[bits], 0}
                   : (struct object){0};
    case 'r':
        bits = take_unsigned(pstats, 4);
        return bits < pstats->slots.len ? pstats->slots.items[bits] : (struct object){0};
    default:
        return (struct object){0};
    }
}

static ALWAYS_INLINE struct object read_item(struct pstats *pstats, enum object_kind wanted) {
    struct opening opening = open_object(pstats);
    return close_object(pstats, opening, read_simple(pstats, opening.type), wanted);
}

static double read_number(struct pstats *pstats) {
    uint64_t offset = input_offset(pstats->in);
    double number = read_item(pstats, OBJECT_NUMBER).number;
    if (fabs(number) < NUMBER_MAX)
        return number;
    input_fail_at(pstats->in, offset, "a number is out of range");
    return 0;
}

static ALWAYS_INLINE bool opens_tuple(struct pstats *pstats, struct opening opening,
                                      uint64_t items) {
    if (opening.type != ')' && opening.type != '(')
        return false;
    return take_unsigned(pstats, opening.type == ')' ? 1 : 4) == items ||
           input_fail_at(pstats->in, opening.offset, "expected a tuple of %" PRIu64, items);
}

// "<built-in method __new__ of type object at 0x7f3c5e2a0>" has another address in each run, and
// is given the first. Only the place within its page, which stays, tells two such types apart.
static string_id first_spelling(struct pstats *pstats, string_id id) {
    enum { PAGE_SIZE_MIN = 4096 };
    struct text name = profile_text(pstats->builder->profile, id);
    const char *at = text_find(name, " at 0x");
    uint64_t address;
    if (!at || !text_strip_suffix(&name, ">") ||
        !text_to_hex(text_between(at + strlen(" at "), text_end(name)), &address))
        return id;
    LOCAL_BUFFER(stem);
    buffer_add(&stem, text_between(name.data, at));
    bool of_type = text_ends_with(buffer_text(&stem), " type object");
    uint32_t *first = id_map_at(&pstats->graph->first_spellings,
                                id_pair(builder_string(pstats->builder, buffer_text(&stem)),
                                        of_type ? (uint32_t)(address % PAGE_SIZE_MIN) : 0));
    *first = *first ? *first : id;
    return *first;
}

static frame_id read_key_items(struct pstats *pstats) {
    struct profile *profile = pstats->builder->profile;
    struct function function = {.file = read_item(pstats, OBJECT_STRING).id, .has_start = true};
    double line = read_number(pstats);
    function.line = line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
    function.name = read_item(pstats, OBJECT_STRING).id;
    if (!function.name)
        function.name = builder_string(pstats->builder, text_of("[unknown]"));
    if (text_is(profile_text(profile, function.file), "~")) { // built in
        function.file = 0;
        function.name = first_spelling(pstats, function.name);
    }
    struct site site = {profile_add_function(profile, function), function.file, function.line};
    return graph_frame(pstats->builder, site);
}

// 0 at the end of a dictionary, and on failure.
static frame_id read_key(struct pstats *pstats) {
    struct opening opening = open_object(pstats);
    if (opening.type == '0')
        return 0;
    struct object key = opens_tuple(pstats, opening, KEY_ITEMS)
                            ? (struct object){OBJECT_KEY, read_key_items(pstats), 0}
                            : read_simple(pstats, opening.type);
    key = close_object(pstats, opening, key, OBJECT_KEY);
    return failed(pstats) ? 0 : key.id;
}

static double nanoseconds(double seconds) {
    return round(seconds * 1e9);
}

// The figures are calls, primitive calls, self and total: the counts swap places here.
static void read_call(struct pstats *pstats, frame_id caller, function_id callee) {
    struct opening opening = open_object(pstats);
    size_t saved = pstats->saved.len;
    struct object call = {OBJECT_CALL, (uint32_t)saved, 0};
    if (!opens_tuple(pstats, opening, FIGURES))
        call = read_simple(pstats, opening.type);
    else
        while (pstats->saved.len < saved + FIGURES) {
            double figure = read_number(pstats);
            VECTOR_PUSH(&pstats->saved, figure);
        }
    call = close_object(pstats, opening, call, OBJECT_CALL);
    if (failed(pstats) || !pstats->saved.items)
        return;
    const double *figures = &pstats->saved.items[call.id];
    uint32_t edge = graph_add_calls(pstats->builder, caller, callee, fmax(figures[0], 0));
    graph_add(&pstats->graph->columns.items[0].edges, edge, nanoseconds(figures[3]));
    if (!opening.slot)
        pstats->saved.len = saved;
}

static bool open_dictionary(struct pstats *pstats) {
    struct opening opening = open_object(pstats);
    return opening.type == '{' ||
           input_fail_at(pstats->in, opening.offset, "expected a dictionary");
}

static void read_function(struct pstats *pstats, frame_id frame) {
    function_id function = pstats->builder->profile->frames.items[frame].site.function;
    struct opening opening = open_object(pstats);
    if (!opens_tuple(pstats, opening, FIGURES + 1)) {
        input_fail_at(pstats->in, opening.offset, "expected a function's figures");
        return;
    }
    double figures[FIGURES];
    for (size_t at = 0; at < FIGURES; at++)
        figures[at] = read_number(pstats);
    struct graph_column *column = &pstats->graph->columns.items[0];
    graph_function(pstats->graph, function)->calls += fmax(figures[1], 0);
    graph_add(&column->self, frame, nanoseconds(figures[2]));
    graph_add(&column->totals, function, nanoseconds(figures[3]));
    pstats->sum += fabs(nanoseconds(figures[2]));
    if (open_dictionary(pstats))
        for (frame_id caller; (caller = read_key(pstats));)
            read_call(pstats, caller, function);
}

static bool read_pstats(struct input *in, struct builder *builder) {
    if (!builder_offer_weights(builder, &(struct weight_offer){"time", UNIT_NANOSECONDS}, 1, 0))
        return false;
    SCOPED(pstats_free)
    struct pstats pstats = {.in = in, .builder = builder, .graph = graph_begin_file(builder)};
    if (open_dictionary(&pstats))
        for (frame_id frame; (frame = read_key(&pstats));)
            read_function(&pstats, frame);
    if (!failed(&pstats) && input_need(in, 1))
        input_fail(in, "more follows the dictionary; give each profile as a file of its own");
    graph_end_file(builder, &pstats.sum);
    return !failed(&pstats);
}

static bool sniff_pstats(struct text head, bool whole) {
    struct cursor bytes = cursor_over(head, false);
    if ((cursor_u8(&bytes) & ~TAKES_SLOT) != '{')
        return false;
    int type = cursor_u8(&bytes) & ~TAKES_SLOT;
    if (type != ')' && type != '(')
        return type == '0' && whole && !cursor_left(&bytes);
    return cursor_unsigned(&bytes, type == ')' ? 1 : 4) == KEY_ITEMS;
}

const struct reader pstats_reader = {.name = "pstats",
                                     .description = "Python's cProfile",
                                     .sniff = sniff_pstats,
                                     .read = read_pstats};
