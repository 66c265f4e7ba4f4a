// The stacks of bcc and libbpf-tools: indented frames, a command with its pid, then a number.
#include "read/stack_text/tracer.h"

#define OFF_CPU_BANNER "Tracing off-CPU time"

struct bcc {
    bool is_off_cpu, has_off_cpu_banner;
    bool has_delimiter, has_owner; // the record in hand
    struct buffer last_frame;      // as spelled; kept under that banner
};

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

static void close_record(struct stack_scan *scan, struct bcc *bcc, uint64_t number) {
    // An old offcputime prints the command like one more frame.
    if (bcc->last_frame.len && !bcc->has_owner && scan->frames.len) {
        scan->frames.len--;
        tracer_use_keys(scan, &bcc->last_frame);
    }
    scan->sample.state = bcc->is_off_cpu ? CPU_WAITING : CPU_UNKNOWN;
    tracer_add(scan, (double)number);
    bcc->has_delimiter = bcc->has_owner = false;
    buffer_truncate(&bcc->last_frame, 0);
}

static void read_line(struct stack_scan *scan, void *state, struct text line) {
    struct bcc *bcc = state;
    struct builder *builder = scan->builder;
    struct text command, pid;
    uint64_t number;
    if (!line_indent(line)) {
        if (text_starts_with(line, OFF_CPU_BANNER))
            bcc->is_off_cpu = bcc->has_off_cpu_banner = true;
        if (!is_banner(line))
            stack_scan_skip_line(scan);
    } else if (read_number(line, &number)) {
        close_record(scan, bcc, number);
    } else if (read_owner(line, &command, &pid)) {
        struct thread thread = {.name = builder_string(builder, command)};
        thread.pid = builder_string(builder, pid);
        scan->sample.thread = builder_thread(builder, thread);
        bcc->has_owner = true;
    } else if (!text_is(text_trim(line), "--")) {
        stack_scan_push_text(scan, text_trim(line), parse_frame);
        if (bcc->has_off_cpu_banner) {
            buffer_truncate(&bcc->last_frame, 0);
            buffer_add(&bcc->last_frame, text_trim(line));
        }
    } else if (!bcc->has_delimiter) {
        mark_as_kernel(scan);
        bcc->has_delimiter = true;
    }
}

// libbpf-tools' offcputime may have no banner, but each of its stacks is taken in the scheduler.
static bool starts_in_scheduler(struct input *in) {
    enum { SEARCHED = 16 * 1024 };
    bool whole = !input_need(in, SEARCHED + 1), has_record = false, switches = false;
    struct text head = text_head(input_window(in), SEARCHED);
    uint64_t number;
    for (struct text line; head_take_filled_line(&head, whole, &line);) {
        if (text_starts_with(line, "Sampling at ") || text_starts_with(line, "Tracing "))
            return false;
        if (line_indent(line) && read_number(line, &number)) {
            if (!switches)
                return false;
            has_record = true;
            switches = false;
        }
        switches |= text_find(line, " __schedule") || text_find(line, " finish_task_switch") ||
                    text_is(text_trim(line), "schedule");
    }
    return has_record;
}

static bool read_bcc(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {.read_line = read_line,
                                           .record = "a stack of bcc with its number",
                                           .hint = "give the tool's standard output alone"};
    struct stack_scan scan = {.in = in, .builder = builder};
    struct bcc bcc = {.is_off_cpu = starts_in_scheduler(in)};
    bool read = tracer_offer_samples(builder) && stack_scan_run(&scan, &dialect, &bcc);
    buffer_free(&bcc.last_frame);
    return read;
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

// stackcount may name no command and an old offcputime no pid, so they are known by their banners.
static bool sniff_bcc(struct text head, bool whole) {
    if (text_starts_with(text_trim(head), OFF_CPU_BANNER) ||
        (text_starts_with(text_trim(head), "Tracing ") && text_find(head, " functions for \"")))
        return tracer_sniff(head, whole, classify_counted);
    return text_find(head, " -    ") && tracer_sniff(head, whole, classify_owned);
}

const struct reader bcc_reader = {.name = "bcc",
                                  .description = "stacks of bcc and libbpf-tools",
                                  .sniff = sniff_bcc,
                                  .read = read_bcc};
