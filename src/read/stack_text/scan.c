#include "read/stack_text/scan.h"

#include "io/chunks.h"

void stack_scan_push(struct stack_scan *scan, frame_id frame) {
    uint64_t limit = scan->in->options->limits.stack_depth;
    if (!scan->frames.len)
        scan->record_line = scan->in->line_number;
    if (scan->frames.len >= limit)
        error_set(scan->in->err, STATUS_BAD_INPUT,
                  "%s: line %" PRIu64 ": the stack is too deep" LIMIT_HINT("stack-depth"),
                  scan->in->path, scan->record_line, limit);
    VECTOR_PUSH(&scan->frames, frame);
}

bool stack_scan_push_text(struct stack_scan *scan, struct text spelled, frame_parser *parse) {
    struct spelling *spelling = spellings_intern(&scan->spellings, spelled);
    if (!spelling->meaning)
        spelling->meaning = parse(scan->builder, spelled);
    if (spelling->meaning)
        stack_scan_push(scan, spelling->meaning);
    return spelling->meaning;
}

static void clear_record(struct stack_scan *scan) {
    scan->sample = (struct sample){0};
    scan->frames.len = scan->callers = 0;
    scan->is_truncated = false;
}

struct sample stack_scan_take(struct stack_scan *scan) {
    struct sample sample = scan->sample;
    for (size_t i = scan->callers; i-- > 0;)
        sample.stack = builder_stack(scan->builder, sample.stack, scan->frames.items[i]);
    for (size_t i = scan->frames.len; i-- > scan->callers;)
        sample.stack = builder_stack(scan->builder, sample.stack, scan->frames.items[i]);
    scan->records++;
    scan->truncated_records += scan->is_truncated;
    clear_record(scan);
    return sample;
}

void stack_scan_skip_line(struct stack_scan *scan) {
    skipped_lines_add(&scan->skipped, scan->in->line_number);
}

void stack_scan_skip_record(struct stack_scan *scan) {
    if (scan->frames.len && (!scan->skipped.count || scan->record_line < scan->skipped.first))
        scan->skipped.first = scan->record_line;
    scan->skipped.count += scan->frames.len;
    clear_record(scan);
}

static bool report(struct stack_scan *scan, const struct dialect *dialect) {
    struct builder *builder = scan->builder;
    if (!scan->records)
        return error_set(builder->err, STATUS_BAD_INPUT,
                         "%s: line %" PRIu64 ": nothing is readable as %s; %s", scan->in->path,
                         MAX(scan->skipped.first, 1), dialect->record, dialect->hint);
    if (scan->frames.len && !input_cut_cause(scan->in))
        builder_warn(builder, "cut-short",
                     "ends inside the stack that starts at line %" PRIu64 ", which was left out",
                     scan->record_line);
    if (scan->skipped.count)
        builder_warn(builder, "skipped-lines", SKIPPED_LINES_FORMAT "; %s",
                     SKIPPED_LINES_ARG(scan->skipped), dialect->hint);
    if (scan->truncated_records)
        builder_warn(builder, "truncated-stacks",
                     "%" PRIu64 " of %" PRIu64 " stacks were too deep to be printed whole, so some "
                     "callers' totals may be too low (self weights are right)",
                     scan->truncated_records, scan->records);
    return true;
}

bool stack_scan_run(struct stack_scan *scan, const struct dialect *dialect, void *state) {
    struct input *in = scan->in;
    for (struct text line; !error_is_set(in->err) && input_line(in, &line);) {
        line = text_trim_end(line);
        if (line.len)
            dialect->read_line(scan, state, line);
        scan->follows_blank = !line.len;
    }
    // Where packed data is cut off, the last stack may lack its callers.
    if (dialect->finish && !error_is_set(in->err) && !input_cut_cause(in))
        dialect->finish(scan, state);
    bool read = !error_is_set(in->err) && report(scan, dialect);
    vector_free(&scan->frames);
    spellings_free(&scan->spellings);
    return read;
}

bool head_take_filled_line(struct text *head, bool whole, struct text *line) {
    while (head_take_line(head, whole, line))
        if (line->len)
            return true;
    return false;
}
