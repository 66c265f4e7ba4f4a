#include "read/folded/pieces.h"

#include "base/words.h"

bool piece_is_line_marker(struct text piece) {
    uint64_t line;
    return text_strip_prefix(&piece, "L") && text_to_u64(piece, &line);
}

static bool is_jvm_text(struct text text) {
    for (size_t i = 0; i < text.len; i++)
        if (!char_is_letter(text.data[i]) && !char_is_digit(text.data[i]) &&
            (unsigned char)text.data[i] < 0x80 &&
            !text_has_any(text_head(text_after(text, i), 1), "_$/[;.+"))
            return false;
    return true;
}

// Lpkg/Class, of Lpkg/Class;::method. Only the name of a hidden class has a dot.
static bool is_jvm_class(struct text text) {
    return text_starts_with(text, "L") && is_jvm_text(text) &&
           (!text_has_any(text, ".") || text_find(text, ".0x"));
}

// Whether a descriptor follows the last `bracket` and breaks off in a class: (ILjava/lang/String
static bool ends_in_descriptor(struct text text, char bracket) {
    const char *at = text_find_last(text, bracket);
    struct text types = at ? text_between(at + 1, text_end(text)) : text_of("");
    return types.len && text_has_any(text_head(types, 1), "[LBCDFIJSZ") && is_jvm_text(types) &&
           text_has_any(types, "L") && text_has_any(types, "/") && !text_has_any(types, ".") &&
           (bracket == '(' || !text_has_any(types, ";"));
}

// As [u8 of [u8; 32] has.
static bool has_open_bracket(struct text text) {
    int64_t depth = 0;
    for (size_t i = 0; i < text.len; i++)
        depth += (text.data[i] == '[') - (text.data[i] == ']');
    return depth > 0;
}

bool piece_may_go_on(struct text start, bool has_line_markers) {
    return has_line_markers || is_jvm_class(start) || ends_in_descriptor(start, '(') ||
           ends_in_descriptor(start, ')') || has_open_bracket(start);
}

static bool goes_on(struct text start, struct text next) {
    if (!next.len)
        return ends_in_descriptor(start, ')');
    if (next.data[0] == ' ')
        return has_open_bracket(start) && text_has_any(next, "]");
    if (text_starts_with(next, "::"))
        return is_jvm_class(start);
    if (next.data[0] == '.')
        return is_jvm_class(start) && text_has_any(start, "/");
    return text_has_any(text_head(next, 1), ")[LBCDFIJSZ") && ends_in_descriptor(start, '(');
}

bool pieces_join(struct text start, struct text next, bool has_line_markers,
                 struct buffer *joined) {
    bool is_line = has_line_markers && piece_is_line_marker(next);
    if (!is_line && !goes_on(start, next))
        return false;
    // A line is respelled as Austin's other form has it: `f (a.py:12)` or `a.py:f:12`.
    bool in_brackets = is_line && text_strip_suffix(&start, ")");
    buffer_truncate(joined, 0);
    buffer_add(joined, start);
    buffer_add_char(joined, is_line ? ':' : ';');
    buffer_add(joined, text_after(next, is_line));
    buffer_add_string(joined, in_brackets ? ")" : "");
    return true;
}
