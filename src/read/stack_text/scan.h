// Tracers and runtimes print a stack as one frame on each line, innermost first. This is what their
// readers share: the loop over lines, the record in hand, and the reports of what was left out.
// A dialect only says what each line means. No dialect needs a blank line to end a record.
#pragma once

#include "base/words.h"
#include "io/skipped_lines.h"
#include "read/reader.h"
#include "read/spellings.h"

struct stack_scan;

struct dialect {
    // Gets each line that is not blank, without the spaces at its end.
    void (*read_line)(struct stack_scan *scan, void *state, struct text line);
    // Settles the record that is open when the input ends. May be NULL, which leaves it out.
    void (*finish)(struct stack_scan *scan, void *state);
    const char *record; // "a stack of DTrace"
    const char *hint;   // for lines that are unreadable
};

// Start as {.in = input, .builder = builder}.
struct stack_scan {
    struct input *in;
    struct builder *builder;
    bool follows_blank; // the line in hand does

    // The record in hand.
    struct sample sample; // a dialect may set its thread, tags and state
    u32_vector frames;    // innermost first
    size_t callers;       // so many of the first frames lie outside all the later ones
    bool is_truncated;    // its producer left frames out

    // The rest is private.
    uint64_t record_line, records, truncated_records;
    struct skipped_lines skipped;
    struct spellings spellings;
};

// Reads the whole input, and frees what the scan holds.
bool stack_scan_run(struct stack_scan *scan, const struct dialect *dialect, void *state);

void stack_scan_push(struct stack_scan *scan, frame_id frame);

// Pushes the frame that `parse` makes of this text, which it asks once for each spelling. False if
// that gave 0.
typedef frame_id frame_parser(struct builder *builder, struct text spelled);
bool stack_scan_push_text(struct stack_scan *scan, struct text spelled, frame_parser *parse);

// Ends the record, and gives its sample without a weight.
struct sample stack_scan_take(struct stack_scan *scan);

// Counts the line in hand as unreadable.
void stack_scan_skip_line(struct stack_scan *scan);
// Forgets the record in hand, and counts the lines of its frames as unreadable.
void stack_scan_skip_record(struct stack_scan *scan);

// Takes lines off `head` up to the next that is not blank. See head_take_line.
bool head_take_filled_line(struct text *head, bool whole, struct text *line);

static inline size_t line_indent(struct text line) {
    size_t indent = 0;
    while (indent < line.len && char_is_space(line.data[indent]))
        indent++;
    return indent;
}
