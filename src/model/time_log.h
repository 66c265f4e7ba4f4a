// When each sample was taken, in the order that the samples were read. An entry is stored as its
// differences from the one before, which mostly takes a few bytes. A zeroed log is empty.
#pragma once

#include "base/vector.h"

struct time_entry {
    double time;     // nanoseconds on the clock of its file
    double duration; // if not 0, the sample is spread over this long
    double weight, count, cpu;
    uint32_t row;
    uint32_t source; // the index of its file
};

// What the next entry is compared with.
struct time_log_state {
    struct time_entry entry;
    double step; // from the time before it
};

struct time_log {
    VECTOR(uint8_t) bytes;
    struct time_log_state last;
};

// `count` must not be 0.
void time_log_add(struct time_log *log, const struct time_entry *entries, size_t count);

// Start as {.log = ...}.
struct time_log_reader {
    const struct time_log *log;
    size_t offset;
    struct time_log_state state;
};

// Exactly the entry that was added, valid until the next call. NULL at the end.
const struct time_entry *time_log_next(struct time_log_reader *reader);
// Several at once, which is faster. Returns how many there were.
size_t time_log_read(struct time_log_reader *reader, struct time_entry *entries, size_t most);
