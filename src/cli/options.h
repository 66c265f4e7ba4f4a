// Options as data. One table drives parsing, --help, the man page and shell completion.
#pragma once

#include "base/buffer.h"
#include "read/options.h"
#include "select/selection.h"
#include "symbols/options.h"

// Each says what stands at the option's `offset`.
enum option_kind {
    OPTION_FLAG,          // bool
    OPTION_TEXT,          // const char *
    OPTION_OPTIONAL_TEXT, // const char *: "" if no value follows
    OPTION_LIST,          // string_vector: may be given again
    OPTION_FILES,         // string_vector: takes every word up to the next option
    OPTION_CHOICE,        // int, or an enum: the place of the word among those of `value`
    OPTION_COUNT,         // size_t
    OPTION_NUMBER,        // double, not negative; a trailing % is allowed
    OPTION_SIZE,          // uint64_t: bytes, with K, M, G or T
};

// A table of these ends with a zeroed one.
struct option {
    const char *name; // without the dashes
    char letter;      // or 0
    enum option_kind kind;
    size_t offset;
    const char *value; // "FILE", "DIR", "N"; or the choices, as "self|total"
    const char *help;
};

enum output_format { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_JSON, FORMAT_CSV };
enum color_choice { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct shared_options {
    struct read_options read;
    struct symbol_options symbols;
    struct selection selection;
    string_vector source_paths;

    enum output_format format;
    size_t top; // 0 is all
    bool full_names, quiet;
    enum color_choice color;
    const char *output;
    uint64_t max_memory;

    // As typed; shared_options_finish moves them to their places above.
    bool json;
    size_t jobs;
    string_vector limits;
};

// Which shared options a command takes.
enum option_groups {
    OPTIONS_PROFILE = 1, // input, weight, symbols, selecting and reshaping
    OPTIONS_SOURCES = 2, // --source-path
    OPTIONS_FORMAT = 4,  // --format, --json, --top, --color
    OPTIONS_NAMES = 8,   // --full-names
    OPTIONS_FILE = 16,   // -o
    OPTIONS_RESOURCES = 32,
    OPTIONS_USUAL = 63,
};

struct option_group {
    const char *title;
    enum option_groups group;
    const struct option *options;
};

// Ends with a zeroed one.
extern const struct option_group shared_option_groups[];

bool shared_options_finish(struct shared_options *options, struct error *err);
// Before loading: adds these parts, and those that the selection needs, to what is kept.
void shared_options_keep(struct shared_options *options, unsigned keep);
void shared_options_free(struct shared_options *options);

// Appends the options that decide which samples and stacks are shown, as they would be typed, each
// after a space.
void shared_options_spell_filters(const struct shared_options *options, struct buffer *out);
// Likewise those that decide how the profile is read and named.
void shared_options_spell_reading(const struct shared_options *options, struct buffer *out);

// "512M", "1.5G" or "100".
bool parse_size(const char *text, uint64_t *bytes);
