// Go's dump of goroutines, from debug=2, a panic or SIGQUIT: `goroutine 1 [state]:`, then for each
// frame a call and its place. The program's own output may come before and after.
#include "read/stack_text/go_frame.h"
#include "read/stack_text/scan.h"

struct go_dump {
    bool in_record;
    struct buffer call; // the line before, if it awaits its place
};

// "goroutine 7 [chan receive, 5 minutes]:". A crash adds words such as gp=0x.. before the bracket.
static bool parse_header(struct text line, struct text *state) {
    uint64_t id;
    if (!text_strip_prefix(&line, "goroutine ") || !text_to_u64(text_take_word(&line), &id) ||
        !text_ends_with(line, ":") || !text_has_any(line, "]") || !text_split(&line, '[', state) ||
        !line.len)
        return false;
    const char *labels = text_find(line, " labels:");
    *state = labels ? text_between(line.data, labels) : line;
    for (size_t i = 0; i < state->len; i++)
        if (state->data[i] == ',' || state->data[i] == ']')
            state->len = i;
    return true;
}

// "file.go:12 +0x1f fp=0x.. sp=0x.. pc=0x..", of which only the first or last may be there.
static bool parse_place(struct text line, struct text *place) {
    if (!line_indent(line))
        return false;
    for (*place = text_trim(line); place->len;) {
        struct text rest = *place, word = text_take_last_word(&rest);
        if (!text_starts_with(word, "+0x") && !text_find(word, "=0x"))
            break;
        *place = text_trim_end(rest);
    }
    struct text file = *place;
    uint32_t number;
    return !place->len || text_strip_line_number(&file, &number);
}

static void push_call(struct stack_scan *scan, struct text call, struct text place) {
    const char *arguments = text_ends_with(call, ")") ? text_find_last(call, '(') : NULL;
    struct text name =
        arguments && arguments > call.data ? text_between(call.data, arguments) : call;
    uint16_t flags = text_ends_with(call, "(...)") ? FRAME_INLINED : 0;
    stack_scan_push(scan, go_frame(scan->builder, name, place, flags));
}

static void close_record(struct stack_scan *scan, struct go_dump *dump) {
    buffer_truncate(&dump->call, 0);
    if (!dump->in_record)
        return;
    dump->in_record = false;
    struct sample sample = stack_scan_take(scan);
    sample.weight = sample.count = 1;
    builder_add(scan->builder, &sample);
}

static void read_record_line(struct stack_scan *scan, struct go_dump *dump, struct text line) {
    struct text place, bare = text_trim(line);
    if (dump->call.len && parse_place(line, &place)) {
        push_call(scan, buffer_text(&dump->call), place);
        buffer_truncate(&dump->call, 0);
    } else if (text_starts_with(bare, "...") && text_ends_with(bare, " elided...")) {
        scan->is_truncated = true;
    } else if (text_starts_with(bare, "created by ") ||
               (scan->follows_blank && !text_ends_with(bare, ")"))) {
        close_record(scan, dump);
    } else {
        // A line without a place is other output. Amid frames, it may be a damaged one.
        if (text_ends_with(buffer_text(&dump->call), ")") || parse_place(line, &place))
            stack_scan_skip_line(scan);
        buffer_truncate(&dump->call, 0);
        buffer_add(&dump->call, bare);
    }
}

static void read_line(struct stack_scan *scan, void *state, struct text line) {
    struct go_dump *dump = state;
    struct tag_text tag = {.key = text_of("state")};
    if (parse_header(text_trim(line), &tag.value)) {
        close_record(scan, dump);
        dump->in_record = true;
        scan->sample.tags = builder_tags(scan->builder, &tag, 1);
    } else if (text_find(line, "]:") && text_find(line, "goroutine")) { // a damaged header
        close_record(scan, dump);
        stack_scan_skip_line(scan);
    } else if (dump->in_record) {
        read_record_line(scan, dump, line);
    }
}

// A call without its place is where the file was cut.
static void finish(struct stack_scan *scan, void *state) {
    struct go_dump *dump = state;
    struct text call = buffer_text(&dump->call);
    if (!text_find(call, "(0x") && !text_find(call, "({") && !text_ends_with(call, "()"))
        close_record(scan, dump);
    else
        push_call(scan, call,
                  text_of("")); // so that the record is reported, even if it is its first
}

static bool read_go_dump(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {.read_line = read_line,
                                           .finish = finish,
                                           .record = "the stack of a goroutine",
                                           .hint = "give the dump as Go wrote it"};
    if (!builder_offer_weights(builder, &(struct weight_offer){"goroutine", UNIT_COUNT}, 1, 0))
        return false;
    builder_set_count_kind(builder, 0, COUNT_ENTRIES);
    builder_part(builder, 0)->has_period = true; // all are counted
    builder_source(builder)->producer = builder_string(builder, text_of("Go"));
    struct go_dump dump = {0};
    struct stack_scan scan = {.in = in, .builder = builder};
    bool read = stack_scan_run(&scan, &dialect, &dump);
    buffer_free(&dump.call);
    return read;
}

static bool sniff_go_dump(struct text head, bool whole) {
    if (!text_find(head, "goroutine "))
        return false;
    size_t lines_to_place = 0; // a header is followed by a call, and that by its place
    for (struct text line, part; head_take_filled_line(&head, whole, &line);) {
        if (lines_to_place && --lines_to_place == 0 && parse_place(line, &part))
            return true;
        if (parse_header(text_trim(line), &part))
            lines_to_place = 2;
    }
    return false;
}

const struct reader go_dump_reader = {.name = "go-dump",
                                      .description = "Go's dump of goroutines, and its panics",
                                      .sniff = sniff_go_dump,
                                      .may_lie_in_log = true,
                                      .read = read_go_dump};
