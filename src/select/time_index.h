// Quick ways through a time log, for a profile that is asked many questions: where each stretch of
// time lies, and the entries unpacked.
#pragma once

#include "model/profile.h"
#include "select/selection.h"

// Of the default weight's samples. The profile must outlive it.
struct time_index *time_index_new(const struct profile *profile);
void time_index_drop(struct time_index **index); // *index may be NULL

// Start as {.log.log = ...}.
struct indexed_reader {
    struct time_log_reader log;
    size_t number; // of the next entry
};

// As time_log_read, but may leave out entries that lie outside the range. Accepts any log, and a
// range that is not set or has no index.
size_t time_index_read(const struct time_range *range, struct indexed_reader *reader,
                       struct time_entry *entries, size_t most);
