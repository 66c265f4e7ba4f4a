// Heap dumps as text. gperftools and Go write a record as "COUNTS @ ADDRESSES", and Go follows it
// with its frames by name. jemalloc writes "@ ADDRESSES", and then the counts of each thread.
#include "base/words.h"
#include "read/heaps/dump.h"
#include "read/reader.h"
#include "read/stack_text/go_frame.h"

#include <math.h>

struct dialect {
    const char *kind; // in the first line, before any "/RATE"
    const char *producer;
    enum heap_weight first; // where the brackets only repeat what is in use, they are no weight
    double rate_factor;     // Go writes twice its rate
    size_t depth_max;       // 0 if it is unknown
    const char *deeper;
};

static const struct dialect GO = {"heap", "Go", ALLOC_SPACE, .rate_factor = 0.5};
static const struct dialect JEMALLOC = {
    "heap_v2", "jemalloc", ALLOC_SPACE, 1, 128, "raise prof_bt_max, in a jemalloc that has it"};
static const struct dialect GPERFTOOLS[] = {
    {"heapprofile", "gperftools", ALLOC_SPACE, 0, 32,
     "gperftools has no setting for it, but jemalloc and heaptrack go deeper"},
    {"heap_v2", "gperftools", INUSE_SPACE, .rate_factor = 1},
    {"heapz_v2", "gperftools", INUSE_SPACE, .rate_factor = 1},
    {"growth", "gperftools", INUSE_SPACE, .rate_factor = 0},
    {"growthz", "gperftools", INUSE_SPACE, .rate_factor = 0},
};

struct heap_text {
    struct dump dump;
    struct heap heap;
    const struct dialect *dialect;
    double rate; // the mean bytes between samples; 0 if every allocation was recorded

    // Of the record in hand, whose stack is pushed on the dump.
    bool in_record, has_counts, has_names;
    struct heap_amounts amounts;
    bool has_ending; // Go's, which has no memory map
};

static void heap_text_free(struct heap_text *text) {
    dump_free(&text->dump);
    heap_free(&text->heap);
}

static bool take_mark(struct text *rest, const char *mark) {
    *rest = text_trim(*rest);
    return text_strip_prefix(rest, mark);
}

// Takes a number and the mark after it.
static bool take_amount(struct text *rest, double *amount, const char *mark) {
    *rest = text_trim(*rest);
    size_t len = text_starts_with(*rest, "-"); // in gperftools' differences of two dumps
    while (len < rest->len && char_is_digit(rest->data[len]))
        len++;
    struct text digits = text_head(*rest, len);
    *rest = text_after(*rest, len);
    return len <= sizeof "18446744073709551615" && text_to_double(digits, amount) &&
           take_mark(rest, mark);
}

// "OBJECTS: BYTES [OBJECTS: BYTES]": in use, and then ever allocated.
static bool take_counts(struct text *rest, struct heap_amounts *amounts) {
    return take_amount(rest, &amounts->of[INUSE_OBJECTS], ":") &&
           take_amount(rest, &amounts->of[INUSE_SPACE], "[") &&
           take_amount(rest, &amounts->of[ALLOC_OBJECTS], ":") &&
           take_amount(rest, &amounts->of[ALLOC_SPACE], "]");
}

// A block of some size is sampled with the chance 1 - exp(-size / rate). Go rounds down, here as in
// its protobuf, and samples nothing at a rate of 1.
static void scale_up(const struct heap_text *text, double *bytes, double *objects) {
    bool is_go = text->dialect == &GO;
    if (text->rate <= (is_go ? 1 : 0) || *objects <= 0 || *bytes <= 0)
        return;
    double chance = -expm1(-*bytes / *objects / text->rate);
    *bytes = is_go ? trunc(*bytes / chance) : round(*bytes / chance);
    *objects = is_go ? trunc(*objects / chance) : round(*objects / chance);
}

static void end_record(struct heap_text *text) {
    double *of = text->amounts.of;
    if (text->has_counts) {
        scale_up(text, &of[INUSE_SPACE], &of[INUSE_OBJECTS]);
        scale_up(text, &of[ALLOC_SPACE], &of[ALLOC_OBJECTS]);
        dump_add(&text->dump, &text->amounts);
    } else if (text->in_record) {
        skipped_lines_add(&text->dump.skipped, text->dump.in->line_number);
    }
    dump_drop_stack(&text->dump);
    text->in_record = text->has_counts = text->has_names = false;
}

// All are return addresses, the first too.
static bool start_record(struct heap_text *text, struct text addresses) {
    for (struct text word; (word = text_take_word(&addresses)).len;) {
        uint64_t address;
        if (!text_to_hex(word, &address))
            return false;
        dump_push_address(&text->dump, address - (address > 0));
    }
    text->in_record = true;
    return true;
}

// Go's named frames leave out the runtime's own and add inlined ones, so they replace the
// addresses.
static void read_go_frame(struct heap_text *text, struct text line) {
    frame_id frame = go_frame_of_line(text->dump.builder, line);
    if (!frame) {
        skipped_lines_add(&text->dump.skipped, text->dump.in->line_number);
        return;
    }
    if (!text->has_names)
        dump_drop_stack(&text->dump);
    text->has_names = true;
    dump_push_frame(&text->dump, frame);
}

// These two return whether the line is theirs.
static bool read_gperftools_line(struct heap_text *text, struct text line) {
    if (text_strip_prefix(&line, "#")) {
        text->has_ending |= text_is(text_trim(line), "runtime.MemStats");
        if (text->in_record && text_starts_with(text_trim(line), "0x"))
            read_go_frame(text, text_trim(line));
        return true;
    }
    end_record(text);
    text->has_counts =
        take_counts(&line, &text->amounts) && take_mark(&line, "@") && start_record(text, line);
    return text->has_counts;
}

static bool read_jemalloc_line(struct heap_text *text, struct text line) {
    if (text_strip_prefix(&line, "@")) {
        end_record(text);
        return start_record(text, line);
    }
    // The counts before the first stack, and those of single threads, repeat others.
    if (text->in_record && !text->has_counts && text_strip_prefix(&line, "t*:"))
        return text->has_counts = take_counts(&line, &text->amounts);
    struct text thread = text_take_word(&line);
    return text_starts_with(thread, "t") && text_ends_with(thread, ":");
}

static bool read_records(struct heap_text *text) {
    struct input *in = text->dump.in;
    uint64_t limit = in->options->limits.stack_depth;
    for (struct text line; input_line(in, &line);) {
        line = text_trim(line);
        if (line.len && !(text->dialect == &JEMALLOC ? read_jemalloc_line(text, line)
                                                     : read_gperftools_line(text, line)))
            dump_read_other_line(&text->dump, line);
        if (text->dump.path.len > limit)
            return input_fail_line(in, "the stack is too deep" LIMIT_HINT("stack-depth"), limit);
    }
    end_record(text);
    return !error_is_set(in->err);
}

// "KIND" or "KIND/RATE", for a dialect that has a rate.
static bool match_dialect(struct heap_text *text, const struct dialect *dialect, struct text kind) {
    uint64_t rate = 0;
    if (!text_strip_prefix(&kind, dialect->kind) ||
        (dialect->rate_factor > 0 ? !text_strip_prefix(&kind, "/") || !text_to_u64(kind, &rate)
                                  : kind.len > 0))
        return false;
    text->dialect = dialect;
    text->rate = (double)rate * dialect->rate_factor;
    return true;
}

static bool read_header(struct heap_text *text, struct text line, bool is_jemalloc) {
    if (is_jemalloc)
        return match_dialect(text, &JEMALLOC, text_trim(line));
    if (!take_mark(&line, "heap profile:") || !take_counts(&line, &text->amounts) ||
        !take_mark(&line, "@"))
        return false;
    for (size_t i = 0; i < COUNT_OF(GPERFTOOLS); i++)
        if (match_dialect(text, &GPERFTOOLS[i], text_trim(line)))
            return true;
    return match_dialect(text, &GO, text_trim(line));
}

static bool read_heap_text(struct input *in, struct builder *builder, bool is_jemalloc) {
    SCOPED(heap_text_free)
    struct heap_text text = {.dump = dump_start(in, builder), .heap = {.builder = builder}};
    struct text line = {"", 0};
    while (input_line(in, &line) && !text_trim(line).len)
        continue;
    if (error_is_set(in->err) || !read_header(&text, line, is_jemalloc))
        return input_fail_line(in, "expected %s",
                               is_jemalloc ? "'heap_v2/RATE'"
                                           : "'heap profile: N: BYTES [N: BYTES] @', and then "
                                             "heapprofile, heap/RATE, heap_v2/RATE or growth");
    const struct dialect *dialect = text.dialect;
    double period = text.rate > 1 ? text.rate : 0;
    if (!heap_offer_weights(&text.heap, dialect->first, INUSE_OBJECTS, INUSE_SPACE, period) ||
        !read_records(&text))
        return false;
    builder_source(builder)->producer = builder_string(builder, text_of(dialect->producer));
    dump_finish(&text.dump);
    VECTOR_EACH (entry, &text.dump.entries) {
        heap_add(&text.heap, heap_without_allocator(&text.heap, entry->stack), &entry->amounts,
                 dialect->depth_max && entry->depth == dialect->depth_max);
    }
    heap_warn_of_cut_stacks(&text.heap, dialect->deeper);
    if (!text.has_ending && !text.dump.has_map && !input_cut_cause(in))
        builder_warn(builder, "cut-short",
                     "ends at line %" PRIu64 ", before its %s; it was read that far",
                     in->line_number,
                     dialect == &GO ? "'# runtime.MemStats'"
                                    : "memory map, without which addresses have no names");
    return true;
}

static bool read_gperftools_heap(struct input *in, struct builder *builder) {
    return read_heap_text(in, builder, false);
}

static bool read_jemalloc(struct input *in, struct builder *builder) {
    return read_heap_text(in, builder, true);
}

static bool sniff_gperftools_heap(struct text head, bool whole) {
    (void)whole;
    return take_mark(&head, "heap profile:");
}

static bool sniff_jemalloc(struct text head, bool whole) {
    (void)whole;
    return take_mark(&head, "heap_v2/");
}

const struct reader gperftools_heap_reader = {
    .name = "gperftools-heap",
    .description = "gperftools' heap dump, and Go's as text",
    .sniff = sniff_gperftools_heap,
    .read = read_gperftools_heap,
};

const struct reader jemalloc_reader = {
    .name = "jemalloc",
    .description = "jemalloc's heap dump",
    .sniff = sniff_jemalloc,
    .read = read_jemalloc,
};
