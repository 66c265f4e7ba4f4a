// A quick way through plain trace events, which are nearly all. It touches no shared state, so it
// runs on any thread. It refuses whatever is unusual, damaged or cut off, and leaves that to
// trace_parse_event, with which it must agree on all that it accepts.
#pragma once

#include "read/chrome/trace.h"

// Start as {.depth_max = ...}.
struct trace_scanner {
    unsigned depth_max; // of containers within a value that is passed over
    struct string_pool texts;
    struct id_map short_texts;
    u32_vector profile_ids; // by id in `texts`; 0 until an event that has it is kept
};

struct scanned_event {
    struct trace_event event; // with ids of the scanner's `texts`
    uint8_t text_count, text_order[EVENT_TEXT_COUNT];
    bool has_arguments;
    uint32_t start, next; // for the caller: where it and the next event are
};

// Scans the event whose brace is at `*at`, and the comma after it, and moves to the next event's
// brace. If it refuses, `*at` is how far it came. INPUT_PADDING zeros must follow `end`.
bool trace_scan_event(struct trace_scanner *scanner, const char **at, const char *end,
                      struct scanned_event *scanned);

// False, with nothing done, if the load wants its `args`, so that it has to be parsed.
bool trace_keep_scanned(struct trace *trace, struct trace_scanner *scanner,
                        struct scanned_event *scanned);

// Bounds the scanner's memory. Events that it has scanned can no longer be kept.
void trace_scanner_trim(struct trace_scanner *scanner);
void trace_scanner_free(struct trace_scanner *scanner);
