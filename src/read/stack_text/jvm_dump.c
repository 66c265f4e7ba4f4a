// Thread dumps of the JVM, from jstack, `jcmd Thread.print` or SIGQUIT. Each thread with a frame is
// one sample in each dump. The program's own output, exceptions too, may lie between the dumps.
#include "read/stack_text/scan.h"

#define DUMP_START "Full thread dump"

enum { USUAL_DEPTH_LIMIT = 1024 }; // -XX:MaxJavaStackTraceDepth

struct jvm_dump {
    bool in_dump, in_thread;
    struct buffer header; // of the thread in hand
};

// "pkg.Class.method(module@17/File.java:12)". Functions are named as in a JFR file, without a file.
static frame_id parse_frame(struct builder *builder, struct text spelled) {
    struct text name, place = spelled;
    if (!text_split(&place, '(', &name) || !name.len || !text_has_any(place, ")"))
        return 0;
    place = text_base_name(text_between(place.data, text_find_last(place, ')')));
    struct function function = {.name = builder_string(builder, name)};
    struct frame frame = {.site.function = profile_add_function(builder->profile, function)};
    if (text_strip_line_number(&place, &frame.site.line))
        frame.site.file = builder_string(builder, place);
    return builder_frame(builder, frame);
}

// The name may hold quotes. The deadlock report repeats threads as `"name":`.
static bool is_thread_header(struct text line) {
    return line.data[0] == '"' && text_find_last(line, '"') > line.data &&
           !text_ends_with(line, "\":");
}

// The system's id is nid=0x3203 up to JDK 18, and then decimal. A carrier has only [12803].
static string_id read_tid(struct builder *builder, struct text fields) {
    for (struct text word; (word = text_take_word(&fields)).len;) {
        uint64_t id;
        if (text_strip_prefix(&word, "nid=0x")
                ? text_to_hex(word, &id)
                : (text_strip_prefix(&word, "nid=") ||
                   (text_strip_prefix(&word, "[") && text_strip_suffix(&word, "]"))) &&
                      text_to_u64(word, &id))
            return builder_number(builder, (int64_t)id);
    }
    return 0;
}

static void close_thread(struct stack_scan *scan, struct jvm_dump *dump) {
    dump->in_thread = false;
    if (!scan->frames.len) { // one of the VM's own
        stack_scan_skip_record(scan);
        return;
    }
    struct builder *builder = scan->builder;
    struct text header = buffer_text(&dump->header);
    const char *quote = text_find_last(header, '"');
    struct thread thread = {.name = builder_string(builder, text_between(header.data + 1, quote))};
    thread.tid = read_tid(builder, text_between(quote, text_end(header)));
    scan->is_truncated = scan->frames.len - scan->callers == USUAL_DEPTH_LIMIT;
    struct sample sample = stack_scan_take(scan);
    sample.thread = builder_thread(builder, thread);
    sample.weight = sample.count = 1;
    builder_add(builder, &sample);
}

static void set_state(struct stack_scan *scan, struct text state) {
    scan->sample.state = text_is(state, "RUNNABLE") ? CPU_RUNNING : CPU_WAITING;
    scan->sample.tags = builder_tags(scan->builder, &(struct tag_text){text_of("state"), state}, 1);
}

static bool read_thread_line(struct stack_scan *scan, struct text line) {
    if (text_strip_prefix(&line, "at "))
        return stack_scan_push_text(scan, line, parse_frame);
    if (text_strip_prefix(&line, "java.lang.Thread.State:"))
        set_state(scan, text_take_word(&line));
    else if (text_starts_with(line, "Carrying virtual thread"))
        set_state(scan, text_of("RUNNABLE"));
    else if (text_starts_with(line, "Mounted virtual thread"))
        scan->callers = scan->frames.len; // its frames are printed after its carrier's
    else
        return text_starts_with(line, "- ") || text_is(line, "No compile task") ||
               text_starts_with(line, "Compiling:");
    return true;
}

static bool ends_dump(struct text line) {
    return text_starts_with(line, "JNI global ref") ||
           (text_starts_with(line, "Found ") && text_find(line, " deadlock"));
}

static void read_line(struct stack_scan *scan, void *state, struct text line) {
    struct jvm_dump *dump = state;
    line = text_trim(line);
    bool starts_dump = text_starts_with(line, DUMP_START);
    if (starts_dump || ends_dump(line)) {
        close_thread(scan, dump);
        dump->in_dump = starts_dump;
    } else if (is_thread_header(line) && (dump->in_dump || text_find(line, " tid=0x"))) {
        close_thread(scan, dump);
        dump->in_thread = true;
        buffer_truncate(&dump->header, 0);
        buffer_add(&dump->header, line);
    } else if (!dump->in_thread) {
        if (dump->in_dump && text_starts_with(line, "at "))
            stack_scan_skip_line(scan);
    } else if (!read_thread_line(scan, line)) {
        if (scan->follows_blank)
            close_thread(scan, dump);
        else
            stack_scan_skip_line(scan);
    }
}

// A blank line follows each thread, and a whole dump goes on with the VM's own.
static void finish(struct stack_scan *scan, void *state) {
    struct jvm_dump *dump = state;
    if (scan->follows_blank || !dump->in_dump)
        close_thread(scan, dump);
}

static bool read_jvm_dump(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {
        .read_line = read_line,
        .finish = finish,
        .record = "the stack of a Java thread",
        .hint = "'jcmd PID Thread.print' gives a dump without the program's output"};
    struct jvm_dump dump = {0};
    struct stack_scan scan = {.in = in, .builder = builder};
    builder_source(builder)->producer = builder_string(builder, text_of("JVM thread dump"));
    bool read =
        builder_offer_weights(builder, &(struct weight_offer){"samples", UNIT_SAMPLES}, 1, 0) &&
        stack_scan_run(&scan, &dialect, &dump);
    buffer_free(&dump.header);
    return read;
}

// An excerpt may lack the first line.
static bool sniff_jvm_dump(struct text head, bool whole) {
    if (!text_find(head, DUMP_START) && !text_find(head, " tid=0x"))
        return false;
    for (struct text line; head_take_filled_line(&head, whole, &line);)
        if (text_starts_with(line, DUMP_START) ||
            (is_thread_header(line) && text_find(line, " tid=0x") && text_find(line, " nid=")))
            return true;
    return false;
}

const struct reader jvm_dump_reader = {.name = "jvm-dump",
                                       .description = "thread dumps of the JVM, as from jstack",
                                       .sniff = sniff_jvm_dump,
                                       .may_lie_in_log = true,
                                       .read = read_jvm_dump};
