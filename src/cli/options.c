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
    {"Input", request_input_options, OPTIONS_PROFILE, true},
    {"Symbols", request_symbol_options, OPTIONS_PROFILE, true},
    {"Select samples", request_select_options, OPTIONS_PROFILE, true},
    {"Reshape stacks", request_reshape_options, OPTIONS_PROFILE, true},
    {"Output", format_options, OPTIONS_FORMAT, false},
    {"Output", request_name_options, OPTIONS_NAMES, true},
    {"Output", file_options, OPTIONS_FILE, false},
    {"Resources", quiet_options, OPTIONS_RESOURCES, false},
    {"Resources", request_job_options, OPTIONS_RESOURCES, true},
    {"Resources", memory_options, OPTIONS_RESOURCES, false},
    {"Resources", request_limit_options, OPTIONS_RESOURCES, true},
    {0},
};
