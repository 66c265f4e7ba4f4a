// The result of `profq diff`, in each output format.
#pragma once

#include "cli/bridge.h"

// What --fail-above found.
struct gate {
    double limit;   // percent of the "before" total; NAN if there is no gate
    size_t failed;  // rows that are significantly slower by more
    bool undecided; // some row grew by more, but the noise is unknown
};

static inline size_t diff_rows_shown(const struct invocation *invocation, const struct diff *diff) {
    return invocation->shared.top ? MIN(invocation->shared.top, diff->listed) : diff->listed;
}

// As text, Markdown or CSV.
bool diff_write_document(const struct invocation *invocation, const struct comparison *comparison,
                         const struct gate *gate);
bool diff_write_json(const struct invocation *invocation, const struct comparison *comparison,
                     const struct gate *gate);
