#include "symbols/source_map/function_head.h"

// How far each search goes, in tokens.
enum { HEAD_MAX = 16, TYPE_MAX = 200 };
enum { COMPUTED_NAME_BYTES_MAX = 100 };

static bool is_word(const struct tokens *tokens, size_t at) {
    return token_at(tokens, at)->kind == TOKEN_WORD;
}

static bool is_key(const struct tokens *tokens, size_t at) {
    return is_word(tokens, at) || token_at(tokens, at)->kind == TOKEN_STRING ||
           (token_is(tokens, at, "]") && token_at(tokens, at)->mate);
}

// The first token of what ends at `at`: a key, or something in brackets.
static size_t start_of(const struct tokens *tokens, size_t at) {
    size_t mate = token_at(tokens, at)->mate;
    return mate && mate < at ? mate : at;
}

static size_t end_of(const struct tokens *tokens, size_t at) {
    return MAX(at, token_at(tokens, at)->mate);
}

// The angle bracket that pairs with the one at `at`, or 0.
static size_t other_angle(const struct tokens *tokens, size_t at) {
    bool forwards = token_is(tokens, at, "<");
    int depth = 0;
    for (size_t steps = 0; at && steps < TYPE_MAX; steps++) {
        depth += token_is(tokens, at, "<") - token_is(tokens, at, ">");
        if (!depth)
            return at;
        at = forwards ? end_of(tokens, at) + 1 : start_of(tokens, at) - 1;
    }
    return 0;
}

// A colon starts the type of the result.
static bool starts_parameters(const struct tokens *tokens, size_t at) {
    if (is_word(tokens, at))
        return token_is(tokens, at + 1, "=>");
    return token_is(tokens, at, "(") && token_at(tokens, at)->mate &&
           token_is(tokens, end_of(tokens, at) + 1, "{ => :");
}

static bool starts_class(const struct tokens *tokens, size_t at) {
    return token_is(tokens, at, "class") && !token_is(tokens, at - 1, ".") &&
           (is_word(tokens, at + 1) || token_is(tokens, at + 1, "{"));
}

// The parameters, or the word "class". 0 if the tokens from `at` on are no head.
static size_t search_forwards(const struct tokens *tokens, size_t at) {
    for (size_t steps = 0; at && steps < HEAD_MAX; steps++) {
        if (starts_parameters(tokens, at) || starts_class(tokens, at))
            return at;
        if (token_is(tokens, at, "<"))
            at = other_angle(tokens, at);
        else if (token_is(tokens, at, "["))
            at = end_of(tokens, at);
        else if (!is_key(tokens, at) && !token_is(tokens, at, "* . = : ?"))
            return 0;
        at += at != 0;
    }
    return 0;
}

static size_t find_head(const struct tokens *tokens, size_t at) {
    bool is_first_parameter = token_is(tokens, at - 1, "(") && starts_parameters(tokens, at - 1);
    // In `(done = () => {}) =>` the name is a parameter too, and not the start of the inner
    // function.
    return is_first_parameter && !starts_parameters(tokens, at) &&
                   !token_is(tokens, at, "function async")
               ? at - 1
               : search_forwards(tokens, at);
}

static void add_key(const struct tokens *tokens, size_t last, struct buffer *name) {
    struct text key = text_between(token_text(tokens, start_of(tokens, last)).data,
                                   text_end(token_text(tokens, last)));
    if (token_at(tokens, last)->kind == TOKEN_STRING)
        buffer_add(name, (struct text){key.data + 1, key.len - 2});
    else if (is_word(tokens, last) || key.len <= COMPUTED_NAME_BYTES_MAX)
        buffer_add(name, key);
}

// In `const NAME: TYPE =`, or a field with a type. `last` is before the equals sign. 0 if there is
// no type.
static size_t name_before_type(const struct tokens *tokens, size_t last) {
    for (size_t at = last, steps = 0; at && steps < TYPE_MAX; steps++) {
        if (token_is(tokens, at, ":")) {
            at -= token_is(tokens, at - 1, "? !") ? 2 : 1;
            bool is_label = token_is(tokens, at - 1, "case ? .") || token_is(tokens, at, "default");
            return is_word(tokens, at) && !is_label ? at : 0;
        }
        bool starts_statement = is_word(tokens, at) && !token_is(tokens, at - 1, "typeof keyof") &&
                                (is_key(tokens, at - 1) || token_is(tokens, at - 1, ") } >"));
        if (starts_statement || token_is(tokens, at, "; , = ( [ {"))
            return 0;
        at = token_is(tokens, at, ">") ? other_angle(tokens, at) : start_of(tokens, at);
        at -= at != 0;
    }
    return 0;
}

// `a.prototype.b` is "a.b".
static void add_target(const struct tokens *tokens, size_t last, struct buffer *name) {
    size_t first = last, start = name->len;
    while (last - first < HEAD_MAX && token_is(tokens, first - 1, ".") &&
           is_word(tokens, first - 2))
        first -= 2;
    for (size_t at = first; at <= last; at += 2) {
        if (at < last && token_is(tokens, at, "this prototype"))
            continue;
        buffer_add_string(name, name->len > start ? "." : "");
        add_key(tokens, at, name);
    }
}

// An expression that starts at `first` is named after what it is assigned to.
static void add_assigned_name(const struct tokens *tokens, size_t first, struct buffer *name) {
    size_t sign = first - 1, last = first - 2;
    if (token_is(tokens, sign, "default")) {
        buffer_add_string(name, "default");
    } else if (token_is(tokens, sign, ":")) {
        if (is_key(tokens, last) && token_is(tokens, start_of(tokens, last) - 1, "{ ,"))
            add_key(tokens, last, name);
    } else if (token_is(tokens, sign, "=")) {
        size_t typed = name_before_type(tokens, last);
        if (typed || is_word(tokens, last))
            add_target(tokens, typed ? typed : last, name);
    }
}

static void add_class_name(const struct tokens *tokens, size_t keyword, struct buffer *name) {
    if (is_word(tokens, keyword + 1) && !token_is(tokens, keyword + 1, "extends implements"))
        add_key(tokens, keyword + 1, name);
    else
        add_assigned_name(tokens, keyword, name);
}

// The word "class" of the class that has this member, or 0.
static size_t class_around(const struct tokens *tokens, size_t member) {
    size_t at = token_at(tokens, member)->enclosing;
    for (size_t steps = 0; at && steps < TYPE_MAX && !token_is(tokens, at, ";"); steps++) {
        if (starts_class(tokens, at))
            return at;
        at = start_of(tokens, at) - 1;
    }
    return 0;
}

static void add_declared_name(const struct tokens *tokens, size_t key, struct buffer *name) {
    size_t class = token_is(tokens, key, "constructor") ? class_around(tokens, key) : 0;
    if (class) {
        add_class_name(tokens, class, name);
        return;
    }
    size_t before = start_of(tokens, key) - 1;
    if (token_is(tokens, before, "get set"))
        buffer_printf(name, "%.*s ", TEXT_ARG(token_text(tokens, before)));
    add_key(tokens, key, name);
}

// `before` is the token before the parameters and their type parameters.
static bool is_arrow(const struct tokens *tokens, size_t parameters, size_t before) {
    size_t after = end_of(tokens, parameters) + 1;
    if (!token_is(tokens, after, ":"))
        return token_is(tokens, after, "=>");
    // `return (a): T =>` is one, and an iterator's `return(a): T {` is not.
    if (token_is(tokens, before, "async return default yield await"))
        return token_is(tokens, before, "async") ||
               char_is_space(*text_end(token_text(tokens, before)));
    return !is_key(tokens, before) && !token_is(tokens, before, "*");
}

const char *function_head_read(const struct tokens *tokens, const char *at, struct buffer *name) {
    size_t head = find_head(tokens, tokens_find(tokens, at));
    if (!head)
        return NULL;
    if (starts_class(tokens, head)) {
        add_class_name(tokens, head, name);
        return token_text(tokens, head).data;
    }
    size_t first = token_is(tokens, head - 1, ">") ? other_angle(tokens, head - 1) : 0;
    first = first ? first : head;
    if (is_arrow(tokens, head, first - 1)) {
        bool is_async = token_is(tokens, first - 1, "async");
        add_assigned_name(tokens, first - is_async, name);
        return token_text(tokens, is_async ? first - 1 : head).data;
    }
    size_t word = first - (token_is(tokens, first - 1, "*") ? 2 : 1);
    if (token_is(tokens, word, "function"))
        add_assigned_name(tokens, word - token_is(tokens, word - 1, "async"), name);
    else if (is_key(tokens, word) && !token_is(tokens, word, "if for while switch"))
        add_declared_name(tokens, word, name);
    else
        return NULL;
    return token_text(tokens, head).data;
}
