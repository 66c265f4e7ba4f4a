// JavaScript and TypeScript as tokens, without comments. Any text is accepted: markup, as in JSX,
// gives nonsense that as a rule ends with its line.
#pragma once

#include "base/text.h"
#include "base/vector.h"

enum token_kind {
    TOKEN_NONE,
    TOKEN_WORD,    // an identifier, a keyword or a number
    TOKEN_STRING,  // with its quotes
    TOKEN_LITERAL, // a regular expression, or a stretch of a template
    TOKEN_SIGN,    // one character, or "=>"
};

// Tokens are numbered from 1.
struct token {
    uint32_t offset, len;
    uint32_t mate;      // of a bracket: the other one, or 0
    uint32_t enclosing; // the opening bracket around it, or 0
    enum token_kind kind;
};

struct tokens {
    struct text text; // borrowed, and below 4 GiB
    VECTOR(struct token) list;
};

struct tokens tokens_scan(struct text text);
void tokens_free(struct tokens *tokens);

// The token that holds `at`, or else the next.
size_t tokens_find(const struct tokens *tokens, const char *at);

// Any number may be asked for, so that neighbours need no check: it gives an empty TOKEN_NONE.
static inline const struct token *token_at(const struct tokens *tokens, size_t number) {
    return &tokens->list.items[number < tokens->list.len ? number : 0];
}

static inline struct text token_text(const struct tokens *tokens, size_t number) {
    const struct token *token = token_at(tokens, number);
    return (struct text){tokens->text.data + token->offset, token->len};
}

// Whether it is one of `choices`, which have spaces between them.
bool token_is(const struct tokens *tokens, size_t number, const char *choices);
