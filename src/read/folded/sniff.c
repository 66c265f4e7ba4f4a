#include "read/folded/sniff.h"

#include "base/words.h"
#include "io/chunks.h"
#include "read/folded/frame.h"
#include "read/folded/pieces.h"

enum {
    LONG_LINE_BYTES = 1 << 20, // no other text has a first line that long
    JUNK_PER_CALL_MAX = 8,     // unreadable lines for each that shows a call
    PHRASES_PER_NAME_MAX = 8,  // where no line does
};

struct evidence {
    size_t calls;   // lines like `a;b 1`
    size_t names;   // like `a 1` or `f (x.py:3) 1`
    size_t phrases; // like `some words 1`
    size_t junk;
};

// Statements are written `a; b`, and stacks `a;b`.
static bool shows_a_call(struct text stack) {
    for (size_t at = 1; at + 1 < stack.len; at++)
        if (stack.data[at] == ';' && !char_is_space(stack.data[at + 1]))
            return true;
    return false;
}

// As in `x = 1`, `a, b, 1` and `Total: 1`.
static bool leads_up_to_a_value(struct text stack) {
    struct text word = text_take_last_word(&stack);
    if (text_find(word, "operator") || text_ends_with(word, ":GC:"))
        return false;
    bool is_symbol =
        word.len <= 2 && text_has_any(word, "<>+-*/%|&") && !char_is_letter(word.data[0]);
    return is_symbol || text_ends_with(word, "=") || text_ends_with(word, ",") ||
           (text_ends_with(word, ":") && !text_has_any(word, ";["));
}

static void weigh_stack(struct evidence *evidence, struct text stack) {
    struct text bare = stack;
    double before;
    if (text_to_double(text_take_last_word(&bare), &before) && bare.len)
        stack = bare;
    stack = text_trim(stack);
    bool bracketed = text_has_any(stack, "(<[");
    if (shows_a_call(stack) && !leads_up_to_a_value(stack))
        evidence->calls++;
    else if (leads_up_to_a_value(stack) || text_has_any(stack, bracketed ? "\t" : "\t,"))
        evidence->junk++;
    else if (!text_has_any(stack, " ") || text_ends_with(stack, ")") || text_find(stack, "::"))
        evidence->names++;
    else
        evidence->phrases++;
}

bool folded_sniff(struct text head, bool whole) {
    struct austin_header header = austin_read_header(head);
    if (header.version.len || header.has_line_markers)
        return true;
    struct evidence evidence = {0};
    for (struct text line; head_take_line(&head, whole, &line);) {
        struct text stack;
        struct folded_counts counts;
        enum folded_line_kind kind = folded_split_line(line, COUNT_PLAIN, &stack, &counts);
        if (kind == FOLDED_STACK)
            weigh_stack(&evidence, stack);
        evidence.junk += kind == FOLDED_UNREADABLE;
    }
    if (head.len > LONG_LINE_BYTES && !memchr(head.data, '\0', head.len))
        return true;
    if (evidence.calls)
        return evidence.junk <= evidence.calls * JUNK_PER_CALL_MAX + evidence.names;
    if (evidence.junk)
        return evidence.names >= evidence.junk + evidence.phrases && evidence.names > 1;
    return evidence.names > 0 && evidence.phrases <= evidence.names * PHRASES_PER_NAME_MAX;
}

static struct folded_owner take_owner(struct text *stack) {
    struct text first;
    return text_split(stack, ';', &first) ? folded_parse_owner(text_trim(first), true)
                                          : (struct folded_owner){0};
}

// Looks at each of the first lines, since a thread may have no frames yet. Before version 3 there
// is no header, and nothing but a negative figure tells bytes from microseconds.
static void find_line_markers(struct austin_header *header, struct text head) {
    bool any_negative = false;
    for (struct text line; head_take_line(&head, true, &line);) {
        const char *last = text_find_last(line, ';');
        struct text rest = line;
        struct folded_owner owner = take_owner(&rest);
        if (!last || (!owner.pid.len && !owner.tid.len))
            continue;
        struct text figures = text_between(last + 1, text_end(line));
        if (!piece_is_line_marker(text_take_word(&figures)))
            continue;
        header->has_line_markers = true;
        any_negative = any_negative || text_starts_with(text_take_word(&figures), "-");
        if (!header->mode.len && text_trim(figures).len)
            header->form = COUNT_OLD_FULL;
    }
    if (header->has_line_markers && !header->mode.len)
        header->mode = text_of(any_negative ? "memory" : "wall");
}

struct austin_header austin_read_header(struct text head) {
    struct austin_header header = {0};
    struct text line = text_of("");
    for (struct text rest = head;
         head_take_line(&rest, true, &line) && (!line.len || line.data[0] == '#');) {
        if (text_strip_prefix(&line, "# austin:"))
            header.version = text_trim(line);
        else if (text_strip_prefix(&line, "# mode:"))
            header.mode = text_trim(line);
        else if (text_strip_prefix(&line, "# interval:") &&
                 !text_to_double(text_trim(line), &header.interval))
            header.interval = 0;
    }
    header.form = text_is(header.mode, "full") ? COUNT_FULL : COUNT_PLAIN;
    find_line_markers(&header, head);
    text_take_last_word(&line);
    bool is_short = !text_starts_with(line, "Process "); // other tools spell it out too
    header.is_austin = header.version.len || header.has_line_markers ||
                       (is_short && take_owner(&line).pid.len && take_owner(&line).tid.len);
    return header;
}
