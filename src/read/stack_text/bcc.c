// The stacks of bcc and libbpf-tools: indented frames, a command with its pid, then a number.
#include "read/stack_text/tracer.h"

// "-  COMMAND (PID)", or stackcount's "COMMAND [PID]".
static bool read_owner(struct text line, struct text *command, struct text *pid) {
    *command = text_trim(line);
    *pid = text_take_last_word(command);
    uint64_t number;
    bool bracketed = text_strip_prefix(command, "- ")
                         ? text_strip_prefix(pid, "(") && text_strip_suffix(pid, ")")
                         : text_strip_prefix(pid, "[") && text_strip_suffix(pid, "]");
    *command = text_trim(*command);
    return bracketed && text_to_u64(*pid, &number);
}

static bool read_number(struct text line, uint64_t *number) {
    return text_to_u64(text_trim(line), number);
}

static bool is_banner(struct text line) {
    return text_starts_with(line, "Sampling at ") || text_starts_with(line, "Tracing ") ||
           text_is(line, "^C") || text_is(line, "Detaching...") ||
           (line.len == strlen("12:00:00") && line.data[2] == ':');
}

static void mark_as_kernel(struct stack_scan *scan) {
    struct profile *profile = scan->builder->profile;
    for (size_t i = scan->frames.len; i-- > 0;) {
        struct frame frame = profile->frames.items[scan->frames.items[i]];
        frame.flags |= FRAME_KERNEL;
        scan->frames.items[i] = profile_add_frame(profile, frame);
    }
}

// With -v, libbpf-tools number their frames, and put the library in brackets with an offset.
static frame_id parse_frame(struct builder *builder, struct text spelled) {
    struct text rest = spelled, first = text_take_word(&rest);
    uint64_t number;
    if (!text_strip_prefix(&first, "#") || !text_to_u64(first, &number))
        return tracer_frame(builder, spelled);
    const char *library = text_find_last_group(rest);
    if (library && text_find(text_between(library, text_end(rest)), "+0x"))
        rest = text_between(rest.data, library);
    return tracer_frame(builder, text_trim(rest));
}

static void read_line(struct stack_scan *scan, void *state, struct text line) {
    bool *has_delimiter = state;
    struct builder *builder = scan->builder;
    struct text command, pid;
    uint64_t number;
    if (!line_indent(line)) {
        if (!is_banner(line))
            stack_scan_skip_line(scan);
    } else if (read_number(line, &number)) {
        tracer_add(scan, (double)number);
        *has_delimiter = false;
    } else if (read_owner(line, &command, &pid)) {
        struct thread thread = {.name = builder_string(builder, command)};
        thread.pid = builder_string(builder, pid);
        scan->sample.thread = builder_thread(builder, thread);
    } else if (!text_is(text_trim(line), "--")) {
        stack_scan_push_text(scan, text_trim(line), parse_frame);
    } else if (!*has_delimiter) {
        mark_as_kernel(scan);
        *has_delimiter = true;
    }
}

static bool read_bcc(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {.read_line = read_line,
                                           .record = "a stack of bcc with its number",
                                           .hint = "give the tool's standard output alone"};
    struct stack_scan scan = {.in = in, .builder = builder};
    bool has_delimiter = false;
    return tracer_offer_samples(builder) && stack_scan_run(&scan, &dialect, &has_delimiter);
}

static enum tracer_line classify_counted(struct text line) {
    uint64_t number;
    if (!line_indent(line))
        return is_banner(line) ? TRACER_KNOWN : TRACER_OTHER;
    return read_number(line, &number) ? TRACER_END : TRACER_FRAME;
}

static enum tracer_line classify_owned(struct text line) {
    struct text command, pid;
    enum tracer_line kind = classify_counted(line);
    if (kind == TRACER_FRAME && text_starts_with(text_trim(line), "-    ") &&
        read_owner(line, &command, &pid))
        return TRACER_END;
    return kind == TRACER_END ? TRACER_KNOWN : kind;
}

// stackcount may name no command, and is known by its banner.
static bool sniff_bcc(struct text head, bool whole) {
    if (text_starts_with(text_trim(head), "Tracing ") && text_find(head, " functions for \""))
        return tracer_sniff(head, whole, classify_counted);
    return text_find(head, " -    ") && tracer_sniff(head, whole, classify_owned);
}

const struct reader bcc_reader = {.name = "bcc",
                                  .description = "stacks of bcc and libbpf-tools",
                                  .sniff = sniff_bcc,
                                  .read = read_bcc};
