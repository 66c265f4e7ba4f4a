#include "read/folded/sniff.h"

#include "base/words.h"
#include "io/chunks.h"
#include "read/folded/frame.h"
#include "read/folded/lines.h"

enum {
    LONG_LINE_BYTES = 1 << 20, // no other text has a first line that long
    JUNK_PER_CALL_MAX = 8,     // unreadable lines for each that shows a call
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
    if (austin_read_header(head).version.len)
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
    return evidence.names > 0;
}

struct austin_header austin_read_header(struct text head) {
    struct austin_header header = {0};
    struct text line = text_of("");
    while (head_take_line(&head, true, &line) && (!line.len || line.data[0] == '#')) {
        if (text_strip_prefix(&line, "# austin:"))
            header.version = text_trim(line);
        else if (text_strip_prefix(&line, "# mode:"))
            header.mode = text_trim(line);
        else if (text_strip_prefix(&line, "# interval:") &&
                 !text_to_double(text_trim(line), &header.interval))
            header.interval = 0;
    }
    text_take_last_word(&line);
    struct text process;
    struct text thread;
    header.is_austin = header.version.len ||
                       (text_split(&line, ';', &process) && text_split(&line, ';', &thread) &&
                        folded_parse_owner(process, true).pid.len &&
                        folded_parse_owner(text_trim(thread), true).tid.len);
    return header;
}
