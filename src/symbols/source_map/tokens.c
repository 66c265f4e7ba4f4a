#include "symbols/source_map/tokens.h"

#include "symbols/source_map/script_text.h"

// A slash that is no regular expression is searched from again, so this bounds the work.
enum { REGEX_BYTES_MAX = 2000 };

bool token_is(const struct tokens *tokens, size_t number, const char *choices) {
    struct text rest = text_of(choices);
    for (struct text choice; text_split(&rest, ' ', &choice);)
        if (text_equal(choice, token_text(tokens, number)))
            return true;
    return false;
}

static size_t length_through(struct text rest, const char *closer) {
    const char *found = text_find(text_after(rest, 2), closer);
    return found ? (size_t)(found - rest.data) + strlen(closer) : rest.len;
}

static size_t blank_length(struct text rest) {
    return char_is_space(rest.data[0])    ? 1
           : text_starts_with(rest, "//") ? length_through(rest, "\n")
           : text_starts_with(rest, "/*") ? length_through(rest, "*/")
                                          : 0;
}

// Of a string or a regular expression. 0 if it does not end on its line.
static size_t quoted_length(struct text rest) {
    bool in_class = false;
    for (size_t at = 1; at < rest.len && rest.data[at] != '\n'; at++) {
        char c = rest.data[at];
        if (c == rest.data[0] && !in_class)
            return at + 1;
        in_class = rest.data[0] == '/' && (c == '[' || (in_class && c != ']'));
        at += c == '\\';
    }
    return 0;
}

// Up to the end of the template, or into its next "${".
static size_t template_length(struct text rest) {
    for (size_t at = 1; at < rest.len; at++) {
        if (rest.data[at] == '`')
            return at + 1;
        if (text_starts_with(text_after(rest, at), "${"))
            return at + 2;
        at += rest.data[at] == '\\';
    }
    return rest.len;
}

// After "<" it closes a tag of JSX.
static bool slash_starts_regex(const struct tokens *tokens) {
    size_t last = tokens->list.len - 1;
    if (token_at(tokens, last)->kind == TOKEN_SIGN)
        return !token_is(tokens, last, ") ] } <");
    return token_is(tokens, last, "return typeof case in of void else yield await throw");
}

static struct token scan_token(const struct tokens *tokens, struct text rest, uint32_t open) {
    char c = rest.data[0];
    size_t len = 0;
    while (len < rest.len && char_is_in_word(rest.data[len]))
        len++;
    if (len)
        return (struct token){.kind = TOKEN_WORD, .len = (uint32_t)len};
    if (c == '`' || (c == '}' && token_at(tokens, open)->kind == TOKEN_LITERAL))
        return (struct token){.kind = TOKEN_LITERAL, .len = (uint32_t)template_length(rest)};
    if ((c == '"' || c == '\'') && !token_is(tokens, tokens->list.len - 1, "\\"))
        len = quoted_length(rest);
    else if (c == '/' && slash_starts_regex(tokens))
        len = quoted_length(text_head(rest, REGEX_BYTES_MAX));
    if (len)
        return (struct token){.kind = c == '/' ? TOKEN_LITERAL : TOKEN_STRING,
                              .len = (uint32_t)len};
    return (struct token){.kind = TOKEN_SIGN, .len = text_starts_with(rest, "=>") ? 2 : 1};
}

// Takes the bracket that was open before the last token, and returns the one that is open after it.
static uint32_t pair_brackets(struct tokens *tokens, uint32_t open) {
    uint32_t number = (uint32_t)tokens->list.len - 1;
    struct token *token = &tokens->list.items[number];
    struct text text = token_text(tokens, number), opener = token_text(tokens, open);
    char first = text.data[0], last = text_end(text)[-1];
    const char *closed = first == ')' ? "(" : first == ']' ? "[" : first == '}' ? "{" : NULL;
    if (closed && text_ends_with(opener, closed)) {
        token->mate = open;
        tokens->list.items[open].mate = number;
        open = tokens->list.items[open].enclosing;
    }
    token->enclosing = open;
    return last == '(' || last == '[' || last == '{' ? number : open;
}

struct tokens tokens_scan(struct text text) {
    struct tokens tokens = {.text = text};
    VECTOR_EXTEND(&tokens.list, 1);
    uint32_t open = 0;
    for (struct text rest = text; rest.len;) {
        size_t len = blank_length(rest);
        if (!len) {
            struct token token = scan_token(&tokens, rest, open);
            token.offset = (uint32_t)(rest.data - text.data);
            VECTOR_PUSH(&tokens.list, token);
            open = pair_brackets(&tokens, open);
            len = token.len;
        }
        rest = text_after(rest, len);
    }
    return tokens;
}

void tokens_free(struct tokens *tokens) {
    vector_free(&tokens->list);
}

size_t tokens_find(const struct tokens *tokens, const char *at) {
    size_t low = 1;
    for (size_t high = tokens->list.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (text_end(token_text(tokens, middle)) <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
