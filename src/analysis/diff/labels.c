#include "analysis/diff/labels.h"

// The rows become the functions of a profile, so that they are labelled like those of any other.
struct labels diff_labels(const struct diff *diff, size_t count, bool full) {
    SCOPED(profile_drop) struct profile *profile = profile_new();
    struct library main_binary = {.path = profile_add_string(profile, text_of("main"))};
    profile->main_library = profile_add_library(profile, main_binary);
    for (size_t row = 0; row < count; row++) {
        const struct change *change = &diff->changes.items[row];
        struct library library = {.name = profile_add_string(profile, text_of(change->library))};
        struct function function = {
            .name = profile_add_string(profile, text_of(change->name)),
            .library = change->outside_main ? profile_add_library(profile, library) : 0,
            .file = profile_add_string(profile, text_of(change->file)),
            .line = change->line,
            .column = change->column,
            .by_position = change->anonymous};
        VECTOR_PUSH(&profile->functions, function); // two rows stay two, even if all this is equal
    }
    SCOPED(labels_free) struct labels by_function = labels_make(profile, full);
    struct labels by_row = {.of_function = NEW_ARRAY(const char *, count)};
    for (size_t row = 0; row < count; row++)
        by_row.of_function[row] =
            arena_copy(&by_row.text, text_of(by_function.of_function[row + 1]));
    return by_row;
}
