// The callgrind format, which valgrind's callgrind and cachegrind, Xdebug and many exporters write.
// Lines such as "fn=main" say where the cost lines after them belong.
#include "base/words.h"
#include "io/skipped_lines.h"
#include "read/call_graph/graph.h"
#include "read/reader.h"

enum { EVENTS_MAX = 256, POSITIONS_MAX = 3, RECENT_SITES = 256, DIGITS_MAX = 20 };
enum table { LIBRARIES, FILES, FUNCTIONS, TABLE_COUNT };

struct name {
    uint32_t id;    // a library or a string
    bool is_deeper; // "fib'2": a call from within the same function
    // The function that it stood for last.
    library_id library;
    string_id file;
    function_id function;
};

struct scope {
    library_id library;
    string_id file;
    function_id function;
    bool is_deeper;
};

struct callgrind {
    struct input *in;
    struct builder *builder;
    struct graph *graph; // NULL before the line of events

    VECTOR(struct name) names; // the first is for one without a number
    struct id_map numbers[TABLE_COUNT];
    struct scope current, callee;
    string_id line_file; // differs from the function's in inlined code
    bool callee_has_library, callee_has_file;
    bool in_call; // the next cost line is that of `calls` calls
    double calls;

    size_t position_count, line_column, event_count;
    uint64_t line;
    string_id events;
    double costs[EVENTS_MAX], sums[EVENTS_MAX], scales[EVENTS_MAX];
    struct recent {
        struct site site;
        frame_id frame;
    } recent[RECENT_SITES];

    bool by_valgrind, by_xdebug, has_levels;
    bool is_closed; // by the sums that those two write last
    struct skipped_lines skipped;
    uint64_t undefined_line; // where a library or file first has a number without a name
};

static void callgrind_drop(struct callgrind **reader) {
    vector_free(&(*reader)->names);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        id_map_free(&(*reader)->numbers[table]);
    memory_free(*reader);
}

static ALWAYS_INLINE const char *skip_spaces(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

// Decimal or hexadecimal. Returns what follows it, or NULL.
static ALWAYS_INLINE const char *scan_number(const char *at, const char *end, uint64_t *number) {
    const char *start = at;
    uint64_t value = 0;
    for (; at < end && char_is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    if (UNLIKELY(at < end && *at == 'x' && at == start + 1 && !value)) {
        for (at++; at < end && char_hex_value(*at) >= 0; at++)
            value = value << 4 | (uint64_t)char_hex_value(*at);
        *number = value;
        return at > start + 2 && at <= start + 18 ? at : NULL;
    }
    *number = value;
    if (UNLIKELY(at - start >= DIGITS_MAX))
        return text_to_u64(text_between(start, at), number) ? at : NULL;
    return at > start ? at : NULL;
}

// Returns what follows them, or NULL.
static ALWAYS_INLINE const char *scan_positions(struct callgrind *reader, const char *at,
                                                const char *end) {
    for (size_t column = 0; column < reader->position_count; column++) {
        at = skip_spaces(at, end);
        if (at == end)
            return NULL;
        char sign = *at;
        uint64_t number = 0;
        at = sign == '*' ? at + 1 : scan_number(at + (sign == '+' || sign == '-'), end, &number);
        if (!at || (at < end && !char_is_space(*at)))
            return NULL;
        if (column == reader->line_column)
            reader->line =
                (char_is_digit(sign) ? 0 : reader->line) + (sign == '-' ? -number : number);
    }
    return at;
}

// Those that are left out are 0, and so is cachegrind's ".".
static ALWAYS_INLINE bool scan_costs(struct callgrind *reader, const char *at, const char *end,
                                     size_t *count) {
    for (*count = 0; (at = skip_spaces(at, end)) < end; ++*count) {
        char sign = *at;
        uint64_t number = 0;
        at = sign == '.' ? at + 1 : scan_number(at + (sign == '-'), end, &number);
        // To skip it would leave the file's "-3" to be taken for a negative cost.
        if (UNLIKELY(!at && (sign == '+' || sign == '*')))
            return input_fail_line(reader->in,
                                   "a cost is relative ('+' or '*'), which only a position may be; "
                                   "check the line of positions, or write the costs out");
        if (!at || (at < end && !char_is_space(*at)) || *count == reader->event_count)
            return false;
        reader->costs[*count] = sign == '-' ? -(double)number : (double)number;
    }
    return true;
}

static ALWAYS_INLINE frame_id current_frame(struct callgrind *reader) {
    // Xdebug gives a built-in function the line of its caller.
    bool has_line = reader->line <= UINT32_MAX && (reader->line_file || !reader->by_xdebug);
    struct site site = {reader->current.function, reader->line_file,
                        has_line ? (uint32_t)reader->line : 0};
    struct recent *recent = &reader->recent[(site.line + site.function * 37U) % RECENT_SITES];
    if (recent->site.line != site.line || recent->site.function != site.function ||
        recent->site.file != site.file)
        *recent = (struct recent){site, graph_frame(reader->builder, site)};
    return recent->frame;
}

// A function's total is all that its outermost level spends, so recursion is not counted again.
static void add_costs(struct callgrind *reader, size_t count, bool is_call) {
    const struct scope *current = &reader->current, *callee = &reader->callee;
    uint32_t at = current_frame(reader);
    bool in_total = !current->is_deeper;
    if (is_call) {
        at = graph_add_calls(reader->builder, at, callee->function, reader->calls);
        in_total &= callee->function != current->function || callee->is_deeper;
        if (!reader->by_xdebug)
            graph_function(reader->graph, callee->function)->calls += reader->calls;
    }
    for (size_t event = 0; !is_call && event < count; event++)
        reader->sums[event] += fabs(reader->costs[event]);
    VECTOR_EACH (kept, &reader->builder->kept) {
        if (kept->offer >= count)
            continue;
        struct graph_column *column = &reader->graph->columns.items[kept->column];
        double weight = reader->costs[kept->offer] * reader->scales[kept->offer];
        graph_add(is_call ? &column->edges : &column->self, at, weight);
        if (in_total)
            graph_add(&column->totals, current->function, weight);
    }
}

static bool read_costs(struct callgrind *reader, struct text line) {
    bool is_call = reader->in_call;
    reader->in_call = false;
    reader->is_closed &= reader->by_xdebug; // its version 2 has the sums before {main}'s costs
    size_t count = 0;
    const char *at = scan_positions(reader, line.data, text_end(line));
    if (!at || !scan_costs(reader, at, text_end(line), &count) || !reader->current.function ||
        (is_call && !reader->callee.function))
        return false;
    if (count || is_call) // else it is where a jump was made
        add_costs(reader, count, is_call);
    return true;
}

static bool strip_level(struct text *name) {
    size_t len = name->len;
    while (len && char_is_digit(name->data[len - 1]))
        len--;
    if (len < 2 || len == name->len || name->data[len - 1] != '\'')
        return false;
    name->len = len - 1;
    return true;
}

// --separate-callers writes "malloc'strdup'main", and "fib'2'fib". A level of recursion is the
// function's whatever its callers, so the parts add up. Rust has quotes in "<&'a T>" and "<'x'>".
static struct text without_callers(struct text name) {
    for (size_t at = 1; at + 1 < name.len; at++) {
        if (name.data[at] != '\'' || strchr("<& ", name.data[at - 1]) ||
            strchr(">,", name.data[at + 1]))
            continue;
        size_t end = at + 1;
        while (end < name.len && char_is_digit(name.data[end]))
            end++;
        if (end < name.len && name.data[end] != '\'')
            return text_head(name, at);
    }
    return name;
}

static struct name make_name(struct callgrind *reader, enum table table, struct text text) {
    struct builder *builder = reader->builder;
    struct name name = {0};
    if (table == FUNCTIONS) {
        text = reader->by_valgrind ? without_callers(text) : text;
        name.is_deeper = strip_level(&text);
        reader->has_levels |= name.is_deeper;
        name.id = builder_native_name(builder, text.len ? text : text_of("[unknown]"));
    } else if (!text.len || text_is(text, "???") || text_is(text, "php:internal")) {
        return name;
    } else if (table == FILES) {
        name.id = builder_string(builder, text);
    } else {
        library_id id = builder_library(builder, text);
        name.id = builder->profile->libraries.items[id].canonical;
    }
    return name;
}

// "(7) name" gives a name a number, and "(7)" repeats it. Valid until the next call.
static struct name *read_name(struct callgrind *reader, enum table table, struct text text) {
    const char *end = text_end(text);
    uint64_t number = 0;
    const char *at = text.len && *text.data == '(' ? scan_number(text.data + 1, end, &number) : 0;
    if (!at || at == end || *at != ')') {
        reader->names.items[0] = make_name(reader, table, text);
        return reader->names.items;
    }
    uint32_t *place = id_map_at(&reader->numbers[table], number);
    at = skip_spaces(at + 1, end);
    if (at == end && !*place) {
        if (table == FUNCTIONS)
            input_fail_line(reader->in, "this number was not given a name before");
        else if (!reader->undefined_line)
            reader->undefined_line = reader->in->line_number;
        reader->names.items[0] = (struct name){0};
    }
    if (at < end && !*place) {
        *place = (uint32_t)reader->names.len;
        VECTOR_EXTEND(&reader->names, (size_t)*place + 1);
    }
    if (at < end)
        reader->names.items[*place] = make_name(reader, table, text_between(at, end));
    return &reader->names.items[*place];
}

static void set_function(struct callgrind *reader, struct scope *scope, struct text text) {
    struct name *name = read_name(reader, FUNCTIONS, text);
    if (error_is_set(reader->in->err))
        return;
    if (!name->function || name->library != scope->library || name->file != scope->file) {
        name->library = scope->library;
        name->file = scope->file;
        name->function = profile_add_function(
            reader->builder->profile,
            (struct function){.name = name->id, .library = name->library, .file = name->file});
    }
    scope->function = name->function;
    scope->is_deeper = name->is_deeper;
}

static void begin_function(struct callgrind *reader, struct text name) {
    set_function(reader, &reader->current, name);
    reader->line_file = reader->current.file;
    reader->callee.function = 0;
    // It has a block for each call, and so also counts those that have no caller.
    if (reader->by_xdebug && reader->current.function)
        graph_function(reader->graph, reader->current.function)->calls++;
}

static void choose_callee(struct callgrind *reader, struct text name) {
    if (!reader->callee_has_library)
        reader->callee.library = reader->current.library;
    if (!reader->callee_has_file)
        reader->callee.file = reader->line_file;
    reader->callee_has_library = reader->callee_has_file = false;
    set_function(reader, &reader->callee, name);
}

static bool begin_call(struct callgrind *reader, struct text value) {
    uint64_t calls = 0;
    bool is_number = scan_number(value.data, text_end(value), &calls) != NULL;
    reader->calls = (double)calls;
    reader->in_call = true;
    return is_number;
}

static bool read_setting(struct callgrind *reader, struct text key, struct text value) {
    if (text_is(key, "cfn")) {
        choose_callee(reader, value);
    } else if (text_is(key, "calls")) {
        return begin_call(reader, value);
    } else if (text_is(key, "cfi") || text_is(key, "cfl")) {
        reader->callee.file = read_name(reader, FILES, value)->id;
        reader->callee_has_file = true;
    } else if (text_is(key, "fi") || text_is(key, "fe")) {
        reader->line_file = read_name(reader, FILES, value)->id;
    } else if (text_is(key, "fn")) {
        begin_function(reader, value);
    } else if (text_is(key, "fl")) {
        reader->line_file = reader->current.file = read_name(reader, FILES, value)->id;
    } else if (text_is(key, "cob")) {
        reader->callee.library = read_name(reader, LIBRARIES, value)->id;
        reader->callee_has_library = true;
    } else if (text_is(key, "ob")) {
        reader->current.library = read_name(reader, LIBRARIES, value)->id;
    } else if (text_is(key, "jfi") || text_is(key, "jfn")) {
        read_name(reader, text_is(key, "jfi") ? FILES : FUNCTIONS, value); // it may give a number
    } else {
        return text_is(key, "jump") || text_is(key, "jcnd");
    }
    return true;
}

// What one of the event is in nanoseconds, or 0 if it is no time.
static double tick_of(const struct callgrind *reader, struct text event) {
    if (text_is(event, "Time_(10ns)"))
        return 10;
    return reader->by_xdebug && (text_is(event, "Time") || text_is(event, "Time_(µs)")) ? 1000 : 0;
}

static bool offer_events(struct callgrind *reader, struct text rest) {
    struct builder *builder = reader->builder;
    struct weight_offer offers[EVENTS_MAX];
    for (struct text event; (event = text_take_word(&rest)).len; reader->event_count++) {
        if (reader->event_count == EVENTS_MAX)
            return input_fail_line(reader->in, "more than 256 events");
        double tick = tick_of(reader, event);
        reader->scales[reader->event_count] = fmax(tick, 1);
        offers[reader->event_count] =
            (struct weight_offer){profile_string(builder->profile, builder_string(builder, event)),
                                  tick > 0 ? UNIT_NANOSECONDS : UNIT_COUNT};
    }
    if (!reader->event_count)
        return input_fail_line(reader->in, "no event is named");
    if (!builder_offer_weights(builder, offers, reader->event_count, 0))
        return false;
    // valgrind counts every event, so there is no sampling error. Its times of system calls vary.
    VECTOR_EACH (kept, &builder->kept) {
        builder_part(builder, kept->column)->has_period =
            reader->by_valgrind && !strstr(offers[kept->offer].name, "Time");
    }
    reader->graph = graph_begin_file(builder);
    return true;
}

static void read_events(struct callgrind *reader, struct text value) {
    string_id events = builder_string(reader->builder, value);
    if (!reader->graph)
        offer_events(reader, value);
    else if (events != reader->events)
        input_fail_line(reader->in,
                        "this part has other events than the first; give it as a file of its own");
    reader->events = events;
}

static void read_positions(struct callgrind *reader, struct text rest) {
    reader->position_count = 0;
    reader->line_column = SIZE_MAX;
    reader->line = 0;
    for (struct text word; (word = text_take_word(&rest)).len; reader->position_count++)
        if (text_is(word, "line"))
            reader->line_column = reader->position_count;
    if (!reader->position_count || reader->position_count > POSITIONS_MAX)
        input_fail_line(reader->in, "positions must be some of 'instr', 'bb' and 'line'");
}

static void read_header(struct callgrind *reader, struct text key, struct text value) {
    struct source *source = builder_source(reader->builder);
    if (text_is(key, "events")) {
        read_events(reader, value);
    } else if (text_is(key, "positions")) {
        read_positions(reader, value);
    } else if (text_is(key, "creator")) {
        source->producer = builder_string(reader->builder, value);
        reader->by_valgrind = text_starts_with(value, "callgrind-");
        reader->by_xdebug = text_starts_with(value, "xdebug");
        reader->is_closed = false;
    } else if (text_is(key, "desc") && !source->producer) { // cachegrind names no creator
        reader->by_valgrind |= text_starts_with(value, "I1 cache:");
    } else if (text_is(key, "cmd")) {
        source->product = builder_string(reader->builder, text_base_name(text_take_word(&value)));
    } else if (text_is(key, "version")) {
        source->version = builder_string(reader->builder, value);
    } else if (text_is(key, "totals") || text_is(key, "summary")) {
        reader->is_closed = true;
    }
}

// Of "key=value" or "key: value". Returns the sign between them, or 0.
static char split_key(struct text line, struct text *key, struct text *value) {
    size_t len = 0;
    while (len < line.len && char_is_letter(line.data[len]))
        len++;
    if (!len || len == line.len || (line.data[len] != '=' && line.data[len] != ':'))
        return 0;
    const char *end = text_end(text_trim_end(line));
    *key = text_head(line, len);
    *value = text_between(skip_spaces(line.data + len + 1, end), end);
    return line.data[len];
}

// Xdebug puts a row of '=' before each run that it appends.
static bool says_nothing(struct text line) {
    return !line.len || line.data[0] == '#' || text_starts_with(line, "====");
}

// False if it is not understood.
static bool read_line(struct callgrind *reader, struct text line) {
    line = text_between(skip_spaces(line.data, text_end(line)), text_end(line));
    if (!line.len)
        return true;
    if (LIKELY(reader->graph && !char_is_letter(*line.data) && *line.data != '#' &&
               *line.data != '='))
        return read_costs(reader, line);
    struct text key, value;
    char sign = split_key(line, &key, &value);
    if (sign == ':')
        read_header(reader, key, value);
    else if (reader->graph)
        return sign ? read_setting(reader, key, value) : says_nothing(line);
    else if (sign && text_is(key, "fn"))
        input_fail_line(reader->in, "a function comes before the line of events");
    return true; // in the header, the command may run over several lines
}

static bool read_callgrind(struct input *in, struct builder *builder) {
    SCOPED(callgrind_drop) struct callgrind *reader = NEW(struct callgrind);
    reader->in = in;
    reader->builder = builder;
    reader->position_count = 1;
    VECTOR_EXTEND(&reader->names, 1);
    for (struct text line; !error_is_set(in->err) && input_line(in, &line);)
        if (!read_line(reader, line))
            skipped_lines_add(&reader->skipped, in->line_number);
    if (error_is_set(in->err))
        return false;
    if (!reader->graph)
        return input_fail_line(reader->in,
                               "the file ends before its line of events; let the profiler finish");
    if (reader->skipped.count)
        builder_warn(builder, "skipped-lines", SKIPPED_LINES_FORMAT "; their costs are missing",
                     SKIPPED_LINES_ARG(reader->skipped));
    if (reader->undefined_line)
        builder_warn(builder, "undefined-names",
                     "a library or file has a number but no name, first at line %" PRIu64
                     "; it is taken as unknown, and its costs are counted",
                     reader->undefined_line);
    if ((reader->by_valgrind || reader->by_xdebug) && !reader->is_closed && !input_cut_cause(in))
        builder_warn(builder, "cut-short",
                     "ends at line %" PRIu64 ", before its closing sums, so functions are missing; "
                     "let the profiler finish",
                     in->line_number);
    reader->graph->edges_repeat = true;
    reader->graph->totals_repeat |= !reader->has_levels;
    graph_end_file(builder, reader->sums);
    return true;
}

// A header with a line of events. The first line may say so, but need not.
static bool sniff_callgrind(struct text head, bool whole) {
    bool in_header = false, has_events = false;
    while (head.len) {
        struct text line = text_trim(text_take_line(&head)), key = {0}, value;
        if (text_is(line, "# callgrind format"))
            return true;
        char sign = split_key(line, &key, &value);
        if (says_nothing(line))
            continue;
        if (sign != ':' && (has_events || !in_header))
            return has_events && sign == '=';
        in_header |= text_is(key, "events") || text_is(key, "version") || text_is(key, "desc") ||
                     text_is(key, "cmd") || text_is(key, "creator");
        has_events |= text_is(key, "events");
    }
    return has_events && whole;
}

const struct reader callgrind_reader = {.name = "callgrind",
                                        .description = "callgrind, cachegrind and Xdebug",
                                        .sniff = sniff_callgrind,
                                        .read = read_callgrind};
