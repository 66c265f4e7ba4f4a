#include "names/short_name.h"

#include "base/words.h"

// The length of the bracketed group that `rest` starts with, or 0 if it never closes.
static size_t group_length(struct text rest) {
    char open = rest.data[0];
    char close = open == '<' ? '>' : ')';
    size_t depth = 0;
    for (size_t i = 0; i < rest.len; i++) {
        depth += rest.data[i] == open;
        bool is_arrow = open == '<' && i > 0 && rest.data[i - 1] == '-';
        if (rest.data[i] == close && !is_arrow && --depth == 0)
            return i + 1;
    }
    return 0;
}

// The brackets in "operator<<" and "operator()" are part of the name.
static size_t operator_length(struct text rest) {
    size_t len = strlen("operator");
    if (!text_starts_with(rest, "operator"))
        return 0;
    if (text_starts_with(text_after(rest, len), "()") ||
        text_starts_with(text_after(rest, len), "[]"))
        return len + 2;
    // Any later '<' opens a template's arguments.
    len += text_starts_with(text_after(rest, len), "<<")
               ? 2
               : text_starts_with(text_after(rest, len), "<");
    while (len < rest.len && rest.data[len] && strchr(">=-*+/%!&|^~", rest.data[len]))
        len++;
    return len;
}

struct shortener {
    struct buffer *out;
    size_t start;      // of the name in `out`
    size_t kept_depth; // inside a "<Type as Trait>" that stays
    size_t name_start; // after what may be a return type
    size_t generics_end;
    bool keeps_generics;
    bool has_generics, dropped_arguments, after_operator;
};

static bool follows_word(const struct shortener *state) {
    const struct buffer *out = state->out;
    return out->len > state->start && (char_is_in_name(out->data[out->len - 1]) ||
                                       state->after_operator || out->len == state->generics_end);
}

static struct text written(const struct shortener *state) {
    return text_after(buffer_text(state->out), state->start);
}

// Of a trait's path, only the last part is worth its room.
static size_t trait_path_length(struct text rest) {
    size_t len = 0;
    for (size_t i = 0; i < rest.len && (char_is_in_name(rest.data[i]) || rest.data[i] == ':'); i++)
        len = rest.data[i] == ':' ? i + 1 : len;
    return len;
}

// As in "Display for Point>::fmt", and unlike "Point>::new".
static bool names_trait(struct text rest) {
    enum { SOUGHT_BYTES = 256 };
    rest = text_head(rest, SOUGHT_BYTES);
    const char *subject = text_find(rest, " for ");
    const char *end = text_find(rest, ">::");
    return subject && (!end || subject < end);
}

static bool opens_generics(const struct shortener *state, struct text rest) {
    bool turbofish = text_ends_with(written(state), "::") && !text_starts_with(rest, "<impl ");
    return rest.data[0] == '<' && (follows_word(state) || turbofish);
}

// Handles what `rest` starts with, and returns its length; 0 if its bracket never closes.
static size_t shorten_step(struct shortener *state, struct text rest) {
    size_t len = follows_word(state) ? 0 : operator_length(rest);
    if (len) {
        buffer_add(state->out, text_head(rest, len));
        state->after_operator = len == rest.len || !char_is_in_name(rest.data[len]);
        return len;
    }
    if (opens_generics(state, rest)) {
        len = group_length(rest);
        if (state->keeps_generics)
            buffer_add(state->out, text_head(rest, len));
        else if (text_ends_with(written(state), "::"))
            buffer_truncate(state->out, state->out->len - 2);
        state->has_generics = true;
        state->generics_end = state->out->len;
        return len;
    }
    if (rest.data[0] == '(' && follows_word(state)) {
        len = group_length(rest);
        state->dropped_arguments = true;
        return len && text_starts_with(text_after(rest, len), " const") ? len + 6 : len;
    }
    if (text_starts_with(rest, "<impl ") && names_trait(text_after(rest, strlen("<impl ")))) {
        buffer_add_string(state->out, "<impl ");
        state->kept_depth++;
        return strlen("<impl ") + trait_path_length(text_after(rest, strlen("<impl ")));
    }
    if (state->kept_depth && text_starts_with(rest, " as ")) {
        buffer_add_string(state->out, " as ");
        return 4 + trait_path_length(text_after(rest, 4));
    }
    char c = rest.data[0];
    if (c == ' ' && !state->kept_depth && !state->dropped_arguments && !state->after_operator)
        state->name_start = state->out->len + 1;
    state->kept_depth += c == '<' || c == '(';
    state->kept_depth -= state->kept_depth && (c == '>' || c == ')');
    state->after_operator = false;
    buffer_add_char(state->out, c);
    return 1;
}

static void shorten(struct buffer *out, struct text name, bool keeps_generics) {
    struct shortener state = {
        .out = out, .start = out->len, .name_start = out->len, .keeps_generics = keeps_generics};
    bool bracketed = memchr(name.data, '<', name.len) || memchr(name.data, '(', name.len);
    for (struct text rest = name; rest.len;) {
        size_t len = bracketed ? shorten_step(&state, rest) : 0;
        if (!len) {
            buffer_truncate(out, state.start);
            buffer_add(out, name);
            return;
        }
        rest = text_after(rest, len);
    }
    // Only a C++ template's name spells out its return type.
    if (state.has_generics && state.dropped_arguments && state.name_start < out->len) {
        size_t len = out->len - state.name_start;
        memmove(out->data + state.start, out->data + state.name_start, len);
        buffer_truncate(out, state.start + len);
    }
}

void short_name_append(struct buffer *out, struct text name) {
    shorten(out, name, false);
}

void short_name_append_with_generics(struct buffer *out, struct text name) {
    shorten(out, name, true);
}

// Type arguments and "{closure}" tell nothing alone, so what stands before them is no qualifier. A
// dot ends one only in names like those of Go and Java.
struct text short_name_unqualified(struct text label) {
    const char *separator = text_has_any(label, "!") ? "!" : text_has_any(label, ": ") ? "::" : ".";
    size_t nesting = 0;
    for (struct text rest = label; rest.len > 2; rest = text_after(rest, 1)) {
        struct text after = rest;
        if (strchr("<([{", rest.data[0]))
            nesting++;
        else if (strchr(">)]}", rest.data[0]))
            nesting -= nesting > 0;
        else if (!nesting &&
                 (text_strip_prefix(&after, separator) ||
                  (*separator == '.' && text_strip_prefix(&after, "/"))) &&
                 (*separator == '!' || !strchr("{<0123456789", after.data[0])))
            return after;
    }
    return text_head(label, 0);
}
