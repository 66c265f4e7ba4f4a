// Options as data. One table drives parsing, --help, the man page, shell completion, and the
// command lines that profq suggests.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

// The type of the field at the option's `offset`.
enum option_kind {
    OPTION_FLAG,          // bool
    OPTION_TEXT,          // const char *
    OPTION_OPTIONAL_TEXT, // const char *: "" if no value follows
    OPTION_LIST,          // string_vector: may be given again
    OPTION_FLAG_OR_LIST,  // bool, and after it a string_vector for the values of --name=VALUE
    OPTION_FILES,         // string_vector: takes every word up to the next option
    OPTION_CHOICE,        // int, or an enum: the place of the word among those of `value`
    OPTION_GROUPING,      // struct grouping_key; `value` is GROUPING_WORDS
    OPTION_COUNT,         // size_t
    OPTION_NUMBER,        // double, not negative; a trailing % is allowed
    OPTION_SIZE,          // uint64_t: bytes, with K, M, G or T
};

enum { OPTION_LIST_AFTER_FLAG = _Alignof(string_vector) }; // bytes from the one to the other

// A table of these ends with a zeroed one.
struct option {
    const char *name; // without the dashes
    char letter;      // or 0
    enum option_kind kind;
    size_t offset;
    const char *value; // "FILE", "DIR", "N"; or the choices, as "self|total"
    const char *help;
};

// Whether it is whole without a value, and so never takes the next word for one.
static inline bool option_stands_alone(const struct option *option) {
    return option->kind == OPTION_FLAG || option->kind == OPTION_FLAG_OR_LIST;
}

// Parses `value` into the option's field of the struct at `base`. Text is borrowed, not copied.
// The option must not be a flag.
bool option_set(const struct option *option, const char *value, void *base, struct error *err);

// Appends the table's flags, texts and lists that are set in the struct at `base`, as they would be
// typed into a shell, each after a space.
void options_spell(const struct option *table, const void *base, struct buffer *out);

// Points the table's texts and lists in the struct at `base` to copies that the arena owns.
void options_copy(const struct option *table, void *base, struct arena *arena);
string_vector strings_copy(const char *const *strings, size_t count, struct arena *arena);

// Frees the table's lists in the struct at `base`. The table may be NULL.
void options_free(const struct option *table, void *base);

// Splits "1.5ms" into its number and the letters after it.
bool parse_quantity(struct text text, double *number, struct text *suffix);
// "512M", "1.5G" or "100".
bool parse_size(const char *text, uint64_t *bytes);
