#include "read/folded/lines.h"

#include "base/vector.h"
#include "base/words.h"
#include "io/chunks.h"
#include "names/folded_frame.h"

struct scanned {
    VECTOR(struct folded_line) lines; // their `frames` follow each other in `frames`
    VECTOR(struct text) texts;
    VECTOR(struct spelling *) frames; // of the texts
    VECTOR(size_t) separators;        // where those of the latest stack are
    struct skipped_lines skipped;     // numbered within the chunk, as is the next
    uint64_t too_deep_line;
};

struct scan {
    struct folded_lines *lines;
    const struct input *in;
};

static bool parse_full_count(struct text word, struct folded_counts *counts) {
    double *values[] = {&counts->count, &counts->idle, &counts->memory};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct text part;
        if (!text_split(&word, ',', &part) || !text_to_double(part, values[i]))
            return false;
    }
    return !word.data;
}

static bool take_number(struct text *line, double *value) {
    *line = text_trim_end(*line);
    return text_to_double(text_take_last_word(line), value);
}

static bool take_old_full_count(struct text *line, struct folded_counts *counts) {
    double freed; // is negative
    if (!take_number(line, &freed) || !take_number(line, &counts->memory))
        return false;
    counts->memory += freed;
    return take_number(line, &counts->count);
}

static inline bool take_count(struct text *line, enum count_form form,
                              struct folded_counts *counts) {
    if (form == COUNT_OLD_FULL)
        return take_old_full_count(line, counts);
    struct text word = text_take_last_word(line);
    return form == COUNT_PLAIN ? text_to_double(word, &counts->count)
                               : parse_full_count(word, counts);
}

enum folded_line_kind folded_split_line(struct text line, enum count_form form, struct text *stack,
                                        struct folded_counts *counts) {
    *stack = line;
    if (!take_count(stack, form, counts) || !stack->len)
        return !line.len || line.data[0] == '#' ? FOLDED_COMMENT : FOLDED_UNREADABLE;
    stack->len--;
    return folded_stack_is_comment(*stack) ? FOLDED_COMMENT : FOLDED_STACK;
}

// Neighbouring lines mostly differ only near the leaf. Fails if the stack is deeper than the limit.
static bool scan_stack(struct scanned *out, struct text stack, size_t same_bytes,
                       uint64_t depth_limit, struct folded_line *line) {
    while (out->separators.len && VECTOR_LAST(&out->separators) >= same_bytes)
        out->separators.len--;
    line->shared = out->separators.len;
    struct text rest = text_after(stack, line->shared ? VECTOR_LAST(&out->separators) + 1 : 0);
    for (;;) {
        const char *separator = memchr(rest.data, ';', rest.len);
        struct text frame = separator ? text_between(rest.data, separator) : rest;
        VECTOR_PUSH(&out->texts, frame);
        line->frame_count++;
        if (!separator)
            return true;
        VECTOR_PUSH(&out->separators, (size_t)(separator - stack.data));
        if (UNLIKELY(out->separators.len >= depth_limit))
            return false;
        rest = text_after(rest, frame.len + 1);
    }
}

static void scan_chunk(void *context, unsigned worker, struct chunk *chunk, void *result) {
    const struct scan *scan = context;
    struct scanned *out = result;
    out->lines.len = out->texts.len = out->separators.len = 0;
    out->skipped = (struct skipped_lines){0};
    struct text previous = text_of("");
    for (struct text text; chunk_line(chunk, &text);) {
        struct folded_line line = {0};
        struct text stack;
        enum folded_line_kind kind =
            folded_split_line(text, scan->lines->form, &stack, &line.counts);
        if (kind == FOLDED_UNREADABLE)
            skipped_lines_add(&out->skipped, chunk->line_count);
        if (kind != FOLDED_STACK)
            continue;
        if (!scan_stack(out, stack, text_common_prefix(stack, previous),
                        scan->in->options->limits.stack_depth, &line)) {
            out->too_deep_line = chunk->line_count;
            return;
        }
        VECTOR_PUSH(&out->lines, line);
        previous = stack;
    }
    VECTOR_RESERVE(&out->frames, out->texts.len);
    spellings_intern_all(&scan->lines->spellings[worker], out->texts.items, out->texts.len,
                         out->frames.items);
}

static void merge_chunk(void *context, void *result, uint64_t first_line, struct error *err) {
    const struct scan *scan = context;
    struct folded_lines *lines = scan->lines;
    struct scanned *scanned = result;
    if (scanned->too_deep_line) {
        error_set(err, STATUS_BAD_INPUT,
                  "%s: line %" PRIu64 ": the stack is too deep" LIMIT_HINT("stack-depth"),
                  scan->in->path, first_line + scanned->too_deep_line - 1,
                  scan->in->options->limits.stack_depth);
        return;
    }
    if (!lines->skipped.count)
        lines->skipped.first = first_line + scanned->skipped.first - 1;
    lines->skipped.count += scanned->skipped.count;
    lines->stack_count += scanned->lines.len;
    struct spelling *const *frames = scanned->frames.items;
    VECTOR_EACH (line, &scanned->lines) {
        line->frames = frames;
        frames += line->frame_count;
        lines->visit(lines->context, line);
    }
}

static void free_scanned(void *result) {
    struct scanned *scanned = result;
    vector_free(&scanned->lines);
    vector_free(&scanned->texts);
    vector_free(&scanned->frames);
    vector_free(&scanned->separators);
}

bool folded_lines_read(struct input *in, struct folded_lines *lines) {
    lines->spellings = NEW_ZEROED(struct spellings, CHUNK_WORKERS_MAX);
    struct scan scan = {lines, in};
    struct chunk_handler handler = {&scan, sizeof(struct scanned), scan_chunk, merge_chunk,
                                    free_scanned};
    if (!chunks_read(in, &handler))
        return false;
    return lines->stack_count ||
           error_set(in->err, STATUS_BAD_INPUT,
                     "%s: line %" PRIu64 ": no line is readable as a stack, such as 'main;work 12'",
                     in->path, lines->skipped.count ? lines->skipped.first : 1);
}

void folded_lines_free(struct folded_lines *lines) {
    for (size_t i = 0; lines->spellings && i < CHUNK_WORKERS_MAX; i++)
        spellings_free(&lines->spellings[i]);
    memory_free(lines->spellings);
}
