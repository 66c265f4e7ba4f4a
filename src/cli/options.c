#include "cli/options.h"

#define AT(member) offsetof(struct shared_options, member)

static const struct option format_options[] = {
    {"format", 0, OPTION_CHOICE, AT(format), "text|markdown|json|csv", "how to write the result"},
    {"json", 0, OPTION_FLAG, AT(json), NULL, "short for --format json"},
    {"top", 0, OPTION_COUNT, AT(top), "N", "how many rows; 0 is all"},
    {"color", 0, OPTION_CHOICE, AT(color), "auto|always|never",
     "auto is on a terminal, unless NO_COLOR is set"},
    {0},
};

static const struct option file_options[] = {
    {"output", 'o', OPTION_TEXT, AT(output), "FILE", "write to this file"},
    {0},
};

static const struct option quiet_options[] = {
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "no warnings or progress on standard error"},
    {0},
};

static const struct option memory_options[] = {
    {"max-memory", 0, OPTION_SIZE, AT(max_memory), "SIZE", "stop rather than use more, as in 2G"},
    {0},
};

const struct option_group shared_option_groups[] = {
    {"Input", OPTIONS_PROFILE, request_input_options, true},
    {"Symbols", OPTIONS_PROFILE, request_symbol_options, true},
    {"Symbols", OPTIONS_SOURCES, request_source_options, true},
    {"Select samples", OPTIONS_PROFILE, request_select_options, true},
    {"Reshape stacks", OPTIONS_PROFILE, request_reshape_options, true},
    {"Output", OPTIONS_FORMAT, format_options, false},
    {"Output", OPTIONS_NAMES, request_name_options, true},
    {"Output", OPTIONS_FILE, file_options, false},
    {"Resources", OPTIONS_RESOURCES, quiet_options, false},
    {"Resources", OPTIONS_RESOURCES, request_job_options, true},
    {"Resources", OPTIONS_RESOURCES, memory_options, false},
    {"Resources", OPTIONS_RESOURCES, request_limit_options, true},
    {0},
};
