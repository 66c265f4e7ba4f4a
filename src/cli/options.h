// The options that several commands share: the engine's request, and the command line's own.
#pragma once

#include "engine/request.h"
#include "output/results/rendering.h"

enum color_choice { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

// What only the command line has a use for.
struct shared_options {
    enum output_format format;
    bool json;  // as typed; parsing then sets `format`
    size_t top; // 0 is all
    bool quiet;
    enum color_choice color;
    const char *output;
    uint64_t max_memory;
};

// Which shared options a command takes.
enum option_groups {
    OPTIONS_PROFILE = 1, // input, weight, symbols, selecting and reshaping
    OPTIONS_FORMAT = 2,  // --format, --json, --top, --color
    OPTIONS_NAMES = 4,   // --full-names
    OPTIONS_FILE = 8,    // -o
    OPTIONS_RESOURCES = 16,
    OPTIONS_USUAL = 31,
};

struct option_group {
    const char *title;
    const struct option *options;
    enum option_groups group;
    bool of_request; // offsets are into a struct request, and not a struct shared_options
};

// Ends with a zeroed one.
extern const struct option_group shared_option_groups[];
