// Where in a time log each stretch of time lies, for a profile that is asked about many ranges.
#pragma once

#include "model/profile.h"
#include "select/selection.h"

enum { TIME_BLOCK_ENTRIES = 1024 };

// Of the default weight's samples. The profile must outlive it.
struct time_index *time_index_new(const struct profile *profile);
void time_index_drop(struct time_index **index); // *index may be NULL

// Moves the reader past the blocks that lie outside the range. It must be at the start of its log,
// or at the offset that the last call returned. Accepts any log, and a range without an index.
size_t time_index_skip(const struct time_range *range, struct time_log_reader *reader);
