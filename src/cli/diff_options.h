// The options that `diff` and `compare` share.
#pragma once

#include "cli/picture_options.h"
#include "engine/diff.h"

#include <math.h>

struct diff_settings {
    struct grouping_key key;
    struct diff_options options; // diff_settings_finish adds the key
    double fail_above;
    enum { UNDECIDED_PASS, UNDECIDED_FAIL } undecided;
    struct picture_settings picture;
};

#define DIFF_DEFAULTS                                                                              \
    { .fail_above = (double)NAN, .picture = PICTURE_DEFAULTS }

// Rows of an option table, for diff_settings that stand at `base` in a command's settings.
// clang-format off
#define DIFF_AT(base, member) (base) + offsetof(struct diff_settings, member)
#define DIFF_OPTIONS(base)                                                                         \
    {"metric", 0, OPTION_CHOICE, DIFF_AT(base, options.metric), "self|total",                      \
     "total includes callees"},                                                                    \
    {"by", 0, OPTION_GROUPING, DIFF_AT(base, key), GROUPING_WORDS, "what a row is"},               \
    {"normalize", 0, OPTION_FLAG, DIFF_AT(base, options.normalize), NULL,                          \
     "compare shares, for runs of different length"},                                              \
    {"fail-above", 0, OPTION_NUMBER, DIFF_AT(base, fail_above), "PCT",                             \
     "exit 1 if anything is significantly slower by over PCT% of the total before"},               \
    {"undecided", 0, OPTION_CHOICE, DIFF_AT(base, undecided), "pass|fail",                         \
     "whether to exit 1 if a slowdown over PCT may be noise"},                                     \
    PICTURE_OPTIONS(DIFF_AT(base, picture))
// clang-format on

static inline bool diff_settings_draw(const struct diff_settings *settings) {
    return settings->picture.kind != PICTURE_NONE;
}

// Checks and completes the settings. If -o names a picture, it is opened.
bool diff_settings_finish(struct diff_settings *settings, const struct invocation *invocation,
                          struct rendering *to);
struct diff_question diff_settings_question(const struct diff_settings *settings,
                                            const struct invocation *invocation);
