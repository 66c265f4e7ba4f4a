#include "names/stable_name.h"

enum { HASH_DIGITS_MIN = 8, RUST_HASH_DIGITS = 16 };

static bool is_word_char(char c) {
    return char_is_letter(c) || char_is_digit(c) || c == '_';
}

static bool is_hex_char(char c) {
    return char_hex_value(c) >= 0;
}

static bool is_path_char(char c) {
    return !strchr(" :(),<>", c);
}

// Takes the leading characters of one kind off `rest`, and returns how many there were.
static size_t skip_all(struct text *rest, bool (*wanted)(char)) {
    size_t len = 0;
    while (len < rest->len && wanted(rest->data[len]))
        len++;
    *rest = text_after(*rest, len);
    return len;
}

static bool at_word_end(struct text rest) {
    return !rest.len || !is_word_char(rest.data[0]);
}

// Any number of ".12", or whatever the separator is.
static void skip_numbers(struct text *rest, const char *separator) {
    for (struct text next = *rest; text_strip_prefix(&next, separator) &&
                                   skip_all(&next, char_is_digit) && at_word_end(next);)
        *rest = next;
}

// ".isra.0". Only ".cold" comes without a number: a bare ".part" is the name of a method.
static bool skip_copy_suffix(struct text *rest) {
    static const char *const kinds[] = {".llvm", ".constprop", ".isra",        ".part",
                                        ".cold", ".lto_priv",  ".specialized", ".__uniq"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct text next = *rest;
        if (!text_strip_prefix(&next, kinds[i]))
            continue;
        size_t unnumbered = next.len;
        skip_numbers(&next, ".");
        bool is_last = !next.len || text_is(next, "]");
        if (next.len < unnumbered || (is_last && strcmp(kinds[i], ".cold") == 0)) {
            *rest = next;
            return true;
        }
    }
    return false;
}

// Moves `rest` past a part to drop, if it starts with one.
static bool skip_unstable(struct text *rest) {
    struct text next = *rest;
    bool found = false;
    if (text_strip_prefix(&next, "::h")) {
        found = skip_all(&next, is_hex_char) == RUST_HASH_DIGITS && at_word_end(next);
    } else if (text_strip_prefix(&next, "[")) { // a crate's hash
        found = skip_all(&next, is_hex_char) > HASH_DIGITS_MIN && text_strip_prefix(&next, "]");
    } else if (text_strip_prefix(&next, " [clone ")) {
        found = skip_copy_suffix(&next) && text_strip_prefix(&next, "]");
    } else if (text_strip_prefix(&next, "0x") || text_strip_prefix(&next, "/0x") ||
               text_strip_prefix(&next, ".0x")) {
        found = skip_all(&next, is_hex_char) >= HASH_DIGITS_MIN;
    } else if (text_starts_with(next, "@@GLIBC") || text_starts_with(next, "@GLIBC")) {
        next = text_after(next, next.len); // a symbol's version
        found = true;
    } else if (next.data[0] == '.') {
        found = skip_copy_suffix(&next);
    }
    if (found)
        *rest = next;
    return found;
}

bool name_strip_v8_tier(struct text *name) {
    static const char *const kinds[] = {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct text rest = *name;
        if (text_strip_prefix(&rest, kinds[i]) && !text_starts_with(rest, ":")) {
            *name = rest;
            while (name->len && strchr("*~^+'", name->data[0]))
                *name = text_after(*name, 1);
            return true;
        }
    }
    return false;
}

// py-spy puts frames such as "thread (4312): worker" and "process 77:..." at the root.
static void skip_py_spy_id(struct text *name, struct buffer *out) {
    struct text rest = *name;
    if (text_strip_prefix(&rest, "thread (") && skip_all(&rest, is_word_char) &&
        text_strip_prefix(&rest, ")"))
        buffer_add_string(out, "thread");
    else if (text_strip_prefix(&rest, "process ") && skip_all(&rest, char_is_digit) &&
             text_starts_with(rest, ":"))
        buffer_add_string(out, "process");
    else
        return;
    *name = rest;
}

// Takes "/folder/file.js:12:3" off `rest`, leaving a line number where the path is no file's.
static struct text take_path(struct text *rest, struct buffer *out) {
    const char *start = rest->data;
    skip_all(rest, is_path_char);
    struct text path = text_between(start, rest->data);
    struct text base = text_base_name(path);
    if (!text_find_last(base, '.')) {
        buffer_add(out, path);
        return text_of("");
    }
    stable_file_name(out, base);
    skip_numbers(rest, ":");
    return path;
}

struct text stable_function_name(struct buffer *out, struct text name) {
    struct text path = text_of("");
    struct text rest = name;
    skip_py_spy_id(&rest, out);
    bool from_v8 = name_strip_v8_tier(&rest);
    buffer_add_string(out, from_v8 ? "JS:" : "");
    const char *first = rest.data;
    while (rest.len) {
        if (text_strip_prefix(&rest, "$$Lambda")) { // the JVM numbers them as they are first used
            buffer_add_string(out, "$$Lambda");
            skip_numbers(&rest, "$");
            skip_numbers(&rest, "/");
            skip_numbers(&rest, ".");
        } else if (rest.data > first && rest.data[0] == '/' && strchr(" :(", rest.data[-1])) {
            path = take_path(&rest, out);
        } else if (rest.data == first || !skip_unstable(&rest)) {
            size_t len = 1;
            while (len < rest.len && is_word_char(rest.data[0]) && is_word_char(rest.data[len]))
                len++;
            buffer_add(out, text_head(rest, len));
            rest = text_after(rest, len);
            if (from_v8 && text_starts_with(rest, ":"))
                skip_numbers(&rest, ":");
        }
    }
    return path;
}

// The parenthesis that opens the one at the end of `text`, or NULL.
static const char *find_opening(struct text text) {
    size_t depth = 0;
    for (size_t at = text.len; at-- > 0;) {
        depth += text.data[at] == ')';
        if (text.data[at] == '(' && --depth == 0)
            return &text.data[at];
    }
    return NULL;
}

// Only that of a template is part of its name.
static struct text without_return_type(struct text name) {
    if (!text_ends_with(name, ">") || text_find(name, "operator"))
        return name;
    int depth = 0;
    for (size_t at = name.len; at-- > 0;) {
        char c = name.data[at];
        depth += (c == '>' || c == ')') - (c == '<' || c == '(');
        if (c == ' ' && depth == 0)
            return text_after(name, at + 1);
    }
    return name;
}

struct text name_without_signature(struct text name) {
    struct text rest = name;
    while (text_strip_suffix(&rest, " const") || text_strip_suffix(&rest, " volatile") ||
           text_strip_suffix(&rest, " &&") || text_strip_suffix(&rest, " &"))
        continue;
    const char *open = text_ends_with(rest, ")") ? find_opening(rest) : NULL;
    if (!open || open == name.data || open[-1] == ' ' || open[-1] == ':')
        return name;
    rest = text_between(name.data, open);
    return text_ends_with(rest, "operator") ? name : without_return_type(rest);
}

static void drop_parts(struct buffer *out, struct text name, bool versions) {
    for (struct text rest = name; rest.len;) {
        struct text next = text_after(rest, 1);
        struct text digits = next;
        bool separates = rest.data > name.data && strchr(".-", rest.data[0]);
        size_t len = separates ? skip_all(&next, is_hex_char) : 0;
        bool is_version = versions && len && skip_all(&digits, char_is_digit) == len;
        if ((len >= HASH_DIGITS_MIN || is_version) && at_word_end(next)) {
            rest = next;
        } else {
            buffer_add_char(out, rest.data[0]);
            rest = text_after(rest, 1);
        }
    }
}

void stable_file_name(struct buffer *out, struct text name) {
    drop_parts(out, name, false);
}

void stable_library_name(struct buffer *out, struct text name) {
    drop_parts(out, name, true);
}

bool name_is_address(struct text name) {
    return (text_strip_prefix(&name, "0x") || text_strip_prefix(&name, "fun_")) &&
           skip_all(&name, is_hex_char) && !name.len;
}

void stable_thread_name(struct buffer *out, struct text name, struct text id) {
    for (struct text rest = name; rest.len;) {
        const char *start = rest.data;
        if (!skip_all(&rest, is_word_char))
            rest = text_after(rest, 1);
        struct text word = text_between(start, rest.data);
        buffer_add(out, text_equal(word, id) || name_is_address(word) ? text_of("N") : word);
    }
}
