// The report of macOS's `sample`: for each thread, an indented call tree with inclusive counts.
#include "read/reader.h"

#include "base/words.h"
#include "read/apple/frame.h"
#include "read/units.h"

#define HEADING "Analysis of sampling "

enum { INDENT_STEP = 2, HEADING_LINES_MAX = 20 };

// One line of the tree. Lines wait for the list of binaries, which comes after them.
struct node {
    struct apple_frame frame;
    string_id library;
    uint32_t depth; // 0 for a thread
    thread_id thread;
    bool has_offset, has_children;
    uint64_t offset; // in the library
    uint64_t self;
};

struct report {
    struct input *in;
    struct builder *builder;
    enum { IN_HEADER, IN_TREE, AFTER_TREE, IN_BINARIES } section;
    bool follows_blank, has_tree;
    struct thread process;
    size_t top_indent;
    VECTOR(struct node) nodes;
    u32_vector path;         // the open nodes, by depth
    struct id_map libraries; // by name
};

// Takes the text before `mark`, and the mark, off `rest`. Changes nothing if it is not there.
static bool take_until(struct text *rest, const char *mark, struct text *before) {
    const char *found = text_find(*rest, mark);
    if (!found)
        return false;
    *before = text_between(rest->data, found);
    *rest = text_between(found + strlen(mark), text_end(*rest));
    return true;
}

// The first of `0x1038,0x1040,...`
static bool parse_first_hex(struct text text, uint64_t *value) {
    struct text first = text_take_word(&text);
    take_until(&(struct text){first.data, first.len}, ",", &first);
    return text_to_hex(first, value);
}

// `NAME (pid 12) every 1 millisecond`
static void read_heading(struct report *report, struct text line) {
    struct builder *builder = report->builder;
    struct text name, pid, before;
    if (!take_until(&line, " (pid ", &name) || !take_until(&line, ")", &pid))
        return;
    report->process.process = builder_source(builder)->product = builder_string(builder, name);
    report->process.pid = builder_string(builder, pid);
    uint64_t interval;
    if (take_until(&line, "every ", &before) && text_to_u64(text_take_word(&line), &interval) &&
        unit_spelled(line).unit == UNIT_NANOSECONDS)
        builder_source(builder)->interval = (double)interval * unit_spelled(line).size;
}

// `123`, then perhaps `: name`, then perhaps `   DispatchQueue_1: label  (serial)`
static thread_id add_thread(struct report *report, struct text text) {
    struct text own = text, tid, name = text_of("");
    if (take_until(&text, " DispatchQueue_", &own) && take_until(&text, ": ", &name) &&
        !take_until(&text, "  (", &name))
        name = text;
    if (take_until(&own, ":", &tid))
        name = own;
    else
        tid = own;
    struct thread thread = report->process;
    thread.tid = builder_string(report->builder, text_trim(tid));
    thread.name = builder_string(report->builder, text_trim(name));
    return builder_thread(report->builder, thread);
}

// A library's name may have parentheses of its own.
static struct text take_library(struct text *rest) {
    size_t len = 0;
    for (size_t depth = 1; len < rest->len; len++) {
        depth += rest->data[len] == '(';
        if (rest->data[len] == ')' && --depth == 0)
            break;
    }
    struct text library = text_head(*rest, len);
    *rest = text_after(*rest, len);
    return library;
}

// `name  (in library) + 41  [0x1038]  file.c:12`. Without a symbol it is
// `???  (in library)  load address 0x1000 + 0x58  [0x1058]`. Old versions give only the name.
static void parse_frame(struct builder *builder, struct text rest, struct node *node) {
    struct text name = rest, library = text_of(""), offsets = text_of(""), addresses;
    bool has_library = take_until(&rest, "  (in ", &name);
    if (has_library)
        library = take_library(&rest);
    if (take_until(&rest, "  [", has_library ? &offsets : &name) &&
        take_until(&rest, "]", &addresses)) {
        parse_first_hex(addresses, &node->frame.address);
        rest = text_trim(rest);
        if (text_strip_line_number(&rest, &node->frame.line) && node->frame.line)
            node->frame.file = builder_source_path(builder, rest);
    } else {
        parse_first_hex(name, &node->frame.address);
    }
    node->frame.name = apple_function_name(builder, name);
    node->library = text_is(library, "<unknown binary>") ? 0 : builder_string(builder, library);
    struct text before;
    node->has_offset = text_find(offsets, "load address ") &&
                       take_until(&offsets, " + ", &before) &&
                       parse_first_hex(offsets, &node->offset);
}

static bool read_tree_line(struct report *report, struct text line) {
    size_t indent = 0;
    while (indent < line.len && line.data[indent] && strchr(" +!:|", line.data[indent]))
        indent++;
    line = text_after(line, indent);
    struct node node = {0};
    if (!text_to_u64(text_take_word(&line), &node.self) || !(line = text_trim(line)).len)
        return input_fail_line(report->in, "expected a count and a frame in the call graph");
    if (!report->path.len)
        report->top_indent = indent;
    size_t depth = (indent - report->top_indent) / INDENT_STEP;
    if (indent < report->top_indent || (indent - report->top_indent) % INDENT_STEP ||
        depth > report->path.len)
        return input_fail_line(report->in, "its indentation fits no line above it");
    node.depth = (uint32_t)depth;
    if (depth) {
        struct node *parent = &report->nodes.items[report->path.items[depth - 1]];
        if (node.self > parent->self)
            return input_fail_line(report->in, "its count does not fit in that of its caller");
        parent->self -= node.self;
        parent->has_children = true;
        node.thread = parent->thread;
        parse_frame(report->builder, line, &node);
    } else if (text_strip_prefix(&line, "Thread_")) {
        node.thread = add_thread(report, line);
    } else {
        return input_fail_line(report->in,
                               "expected a thread; give the report as 'sample' wrote it");
    }
    if (report->nodes.len == UINT32_MAX)
        memory_exhausted();
    report->path.len = depth;
    VECTOR_PUSH(&report->path, (uint32_t)report->nodes.len);
    VECTOR_PUSH(&report->nodes, node);
    return true;
}

// `0x1000 - 0x1fff +identifier (version) <UUID> /path`
static void read_binary(struct report *report, struct text line) {
    struct text before, uuid;
    if (!take_until(&line, " <", &before) || !take_until(&line, "> ", &uuid))
        return;
    struct text path = text_trim(line), name = text_base_name(path);
    uint32_t *library = id_map_at(&report->libraries, builder_string(report->builder, name));
    // Frames give only the name, so of two binaries that share it neither can lend its symbols.
    *library = *library ? apple_add_library(report->builder, name, text_of(""), text_of(""))
                        : apple_add_library(report->builder, name, path, uuid);
}

// The report has no thread states, but these system calls do nothing except wait.
static bool only_waits(struct text name) {
    static const char calls[] =
        "mach_msg_trap mach_msg2_trap mach_msg_overwrite_trap mach_wait_until semaphore_wait_trap "
        "semaphore_timedwait_trap semaphore_wait_signal_trap semaphore_timedwait_signal_trap "
        "__psynch_cvwait __psynch_mutexwait __psynch_rw_rdlock __psynch_rw_wrlock __ulock_wait "
        "__ulock_wait2 __semwait_signal __semwait_signal_nocancel __workq_kernreturn kevent "
        "kevent64 kevent_qos kevent_id __select __select_nocancel select$DARWIN_EXTSN __pselect "
        "poll __accept __wait4 __wait4_nocancel __sigsuspend __sigsuspend_nocancel __sigwait "
        "sem_wait";
    for (struct text rest = text_of(calls), call; text_split(&rest, ' ', &call);)
        if (text_equal(name, call))
            return true;
    return false;
}

static frame_id add_frame(struct report *report, const struct node *node) {
    struct builder *builder = report->builder;
    struct apple_frame frame = node->frame;
    if (node->library && (frame.name || node->has_offset)) {
        uint32_t *library = id_map_at(&report->libraries, node->library);
        if (!*library)
            *library = apple_add_library(builder, profile_text(builder->profile, node->library),
                                         text_of(""), text_of(""));
        frame.library = *library;
        // A caller's address is the one that its call returns to.
        frame.address = node->offset - (node->has_children && node->offset);
    }
    return apple_add_frame(builder, frame);
}

static void add_samples(struct report *report) {
    struct builder *builder = report->builder;
    SCOPED(vector_free) u32_vector stacks = {0}; // by depth
    VECTOR_EACH (node, &report->nodes) {
        VECTOR_EXTEND(&stacks, (size_t)node->depth + 1);
        if (node->depth)
            stacks.items[node->depth] =
                builder_stack(builder, stacks.items[node->depth - 1], add_frame(report, node));
        if (!node->self)
            continue;
        bool waits = only_waits(profile_text(builder->profile, node->frame.name));
        builder_add(builder, &(struct sample){.thread = node->thread,
                                              .stack = stacks.items[node->depth],
                                              .weight = (double)node->self,
                                              .count = (double)node->self,
                                              .state = waits ? CPU_WAITING : CPU_UNKNOWN});
    }
    report->nodes.len = report->path.len = 0;
    id_map_free(&report->libraries);
}

static bool ends_tree(const struct report *report, struct text line) {
    return char_is_letter(line.data[0]) &&
           (report->follows_blank || text_starts_with(line, "Total number in stack") ||
            text_starts_with(line, "Sort by top of stack") || text_is(line, "Binary Images:"));
}

static bool read_line(struct report *report, struct text line) {
    if (report->section == IN_TREE && !ends_tree(report, line))
        return read_tree_line(report, line);
    if (report->section == IN_TREE)
        report->section = AFTER_TREE;
    line = text_trim(line);
    // A file may hold one report after another.
    if (text_strip_prefix(&line, HEADING)) {
        add_samples(report);
        read_heading(report, line);
        report->section = IN_HEADER;
    } else if (text_is(line, "Call graph:")) {
        report->section = IN_TREE;
        report->has_tree = true;
        report->path.len = 0;
    } else if (text_is(line, "Binary Images:")) {
        report->section = IN_BINARIES;
    } else if (report->section == IN_BINARIES) {
        read_binary(report, line);
    }
    return true;
}

static bool read_lines(struct report *report) {
    struct input *in = report->in;
    for (struct text whole; input_line(in, &whole);) {
        struct text line = text_trim_end(whole);
        bool is_unfinished = text_end(whole) == in->pos && !text_ends_with(line, "]") &&
                             report->section == IN_TREE && (!line.len || !ends_tree(report, line));
        if (is_unfinished && (line.len || !report->follows_blank)) {
            report->follows_blank = false;
            break;
        }
        if (line.len && !read_line(report, line))
            return false;
        report->follows_blank = !line.len;
    }
    if (error_is_set(in->err))
        return false;
    if (!report->has_tree)
        return input_fail(in, "this report of 'sample' has no line 'Call graph:'");
    if (report->section == IN_HEADER || (report->section == IN_TREE && !report->follows_blank))
        builder_warn(report->builder, "cut-short",
                     "it ends at line %" PRIu64 ", before its call graph does; threads may be "
                     "missing, and the self weights of the last stack too high",
                     in->line_number);
    add_samples(report);
    return true;
}

static bool read_sample(struct input *in, struct builder *builder) {
    static const struct weight_offer samples = {"samples", UNIT_SAMPLES};
    struct report report = {.in = in, .builder = builder};
    bool read = builder_offer_weights(builder, &samples, 1, 0) && read_lines(&report);
    vector_free(&report.nodes);
    vector_free(&report.path);
    id_map_free(&report.libraries);
    return read;
}

// Its progress messages may come first. An excerpt may start at the call graph.
static bool sniff_sample(struct text head, bool whole) {
    (void)whole;
    struct text rest = head;
    for (size_t i = 0; i < HEADING_LINES_MAX && rest.len; i++) {
        rest = text_trim(rest);
        struct text line = text_trim_end(text_take_line(&rest));
        uint64_t count;
        if (text_starts_with(line, HEADING) && text_find(line, " (pid "))
            return true;
        if (text_is(line, "Call graph:"))
            return text_to_u64(text_take_word(&rest), &count) &&
                   text_starts_with(text_take_word(&rest), "Thread_");
    }
    return false;
}

const struct reader macos_sample_reader = {.name = "macos-sample",
                                           .description = "the report of macOS's sample",
                                           .sniff = sniff_sample,
                                           .read = read_sample};
