// The lines of a folded file, split into frames and a count but not interpreted.
#pragma once

#include "io/input.h"
#include "io/skipped_lines.h"
#include "read/spellings.h"

// What follows the stack: one number, or in Austin's full mode `time,idle,memory`, which before
// version 3 was `time allocated freed`.
enum count_form { COUNT_PLAIN, COUNT_FULL, COUNT_OLD_FULL };

struct folded_counts {
    double count; // the one number, or the time
    double idle, memory;
};

enum folded_line_kind { FOLDED_STACK, FOLDED_COMMENT, FOLDED_UNREADABLE }; // blank is a comment

// `line` has no spaces at its end. `stack` is all that precedes the space before the count.
enum folded_line_kind folded_split_line(struct text line, enum count_form form, struct text *stack,
                                        struct folded_counts *counts);

struct folded_line {
    size_t shared;                  // how many callers it starts with that the line before had too
    struct spelling *const *frames; // the others, and last the leaf, which is always there
    size_t frame_count;
    struct folded_counts counts;
};

struct folded_lines {
    enum count_form form;
    // Is called for each stack in file order, never on two threads at once.
    void (*visit)(void *context, const struct folded_line *line);
    void *context;

    struct skipped_lines skipped;
    uint64_t stack_count;
    struct spellings *spellings; // by worker; they last until folded_lines_free
};

// Fails if no line is a stack.
bool folded_lines_read(struct input *in, struct folded_lines *lines);
void folded_lines_free(struct folded_lines *lines);

#define FOLDED_LINE_HINT "a line is frames joined by ';', then a space and a count"
