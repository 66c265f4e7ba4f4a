// DTrace's aggregations by stack() and ustack(): indented frames, then a number.
#include "read/stack_text/tracer.h"

// DTrace indents frames by 14 and other keys by 2. A value is right-aligned to 17, a pid to 9.
enum { FRAME_INDENT_MIN = 8, VALUE_WIDTH = 17 };

enum line_kind {
    LINE_FRAME,
    LINE_NUMBER,  // alone, or after other keys
    LINE_KEYS,    // that are no stacks
    LINE_PROBE,   // and the other things that DTrace says between records
    LINE_BUCKETS, // the heading of quantize()
    LINE_UNREADABLE,
};

struct dtrace {
    struct buffer keys;
    bool keys_are_latest; // so a frame must follow, or they belong to an aggregation without stacks
};

static bool is_number(struct text word) {
    uint64_t number;
    text_strip_prefix(&word, "-");
    return text_to_u64(word, &number) && (word.len == 1 || word.data[0] != '0');
}

static bool is_probe(struct text line) {
    if (text_starts_with(line, "CPU ") && text_ends_with(line, "FUNCTION:NAME"))
        return true;
    if (text_starts_with(line, "dtrace: "))
        return !text_find(line, " drop") && !text_find(line, "error");
    struct text cpu = text_take_word(&line), id = text_take_word(&line);
    return text_is(cpu, "^C") ||
           (is_number(cpu) && is_number(id) && text_has_any(text_take_word(&line), ":"));
}

static enum line_kind classify(struct text line) {
    size_t indent = line_indent(line);
    struct text rest = line;
    bool ends_in_number = is_number(text_take_last_word(&rest));
    if (indent && !ends_in_number && text_has_any(line, "`"))
        return LINE_FRAME;
    if (is_probe(line))
        return LINE_PROBE;
    if (text_find(line, "- Distribution -"))
        return LINE_BUCKETS;
    struct text first = text_take_word(&rest);
    if (ends_in_number && text_starts_with(text_trim(rest), "|"))
        return LINE_UNREADABLE; // a bucket
    if (ends_in_number && (!first.len || is_number(first)))
        return LINE_NUMBER;
    if (indent >= FRAME_INDENT_MIN)
        return LINE_FRAME; // an address, or what a ustack helper made of one
    if (!indent)
        return LINE_UNREADABLE;
    return ends_in_number ? LINE_NUMBER : LINE_KEYS;
}

static void forget_record(struct stack_scan *scan, struct dtrace *dtrace) {
    stack_scan_skip_record(scan);
    buffer_truncate(&dtrace->keys, 0);
}

static void read_line(struct stack_scan *scan, void *state, struct text line) {
    struct dtrace *dtrace = state;
    enum line_kind kind = classify(line);
    struct text keys = line;
    double value = 0;
    if (kind == LINE_NUMBER && !text_to_double(text_take_last_word(&keys), &value))
        kind = LINE_UNREADABLE;
    if (kind == LINE_NUMBER && !scan->frames.len && (text_trim(keys).len || line.len < VALUE_WIDTH))
        kind = LINE_KEYS;
    if (dtrace->keys_are_latest && kind == LINE_KEYS && !scan->frames.len) {
        stack_scan_skip_line(scan);
        forget_record(scan, dtrace);
    }
    dtrace->keys_are_latest = kind == LINE_KEYS;
    if (kind == LINE_FRAME) {
        stack_scan_push_text(scan, text_trim(line), tracer_frame);
    } else if (kind == LINE_KEYS) {
        tracer_add_key(&dtrace->keys, line);
    } else if (kind == LINE_NUMBER) {
        tracer_add_key(&dtrace->keys, keys);
        tracer_use_keys(scan, &dtrace->keys);
        tracer_add(scan, value);
    } else {
        if (kind != LINE_UNREADABLE)
            forget_record(scan, dtrace);
        if (kind != LINE_PROBE)
            stack_scan_skip_line(scan);
    }
}

static bool read_dtrace(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {
        .read_line = read_line,
        .record = "a stack of DTrace with its number",
        .hint = "print one aggregation, such as '@[ustack()] = count()', and save it with -o"};
    struct dtrace dtrace = {0};
    struct stack_scan scan = {.in = in, .builder = builder};
    builder_source(builder)->producer = builder_string(builder, text_of("DTrace"));
    bool read = tracer_offer_samples(builder) && stack_scan_run(&scan, &dialect, &dtrace);
    buffer_free(&dtrace.keys);
    return read;
}

static bool has_value_column(struct text line) {
    return line.len > VALUE_WIDTH && is_number(text_trim(text_after(line, line.len - VALUE_WIDTH)));
}

static enum tracer_line classify_for_sniff(struct text line) {
    enum line_kind kind = classify(line);
    uint64_t address;
    struct text bare = text_trim(line);
    if (kind == LINE_FRAME &&
        (text_has_any(bare, "`") || (text_starts_with(bare, "0x") && text_to_hex(bare, &address))))
        return TRACER_FRAME;
    if (kind == LINE_BUCKETS ||
        (kind == LINE_NUMBER && (is_number(bare) || has_value_column(line))))
        return TRACER_END;
    return kind == LINE_UNREADABLE ? TRACER_OTHER : TRACER_KNOWN;
}

// Without a module, an address is told from one of bcc's by its indent.
static bool sniff_dtrace(struct text head, bool whole) {
    return (text_has_any(head, "`") || text_find(head, "              0x")) &&
           tracer_sniff(head, whole, classify_for_sniff);
}

const struct reader dtrace_reader = {.name = "dtrace",
                                     .description = "stacks that DTrace aggregated",
                                     .sniff = sniff_dtrace,
                                     .read = read_dtrace};
