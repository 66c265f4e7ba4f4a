// The kinds of line that `perf script` prints, each parsed by itself. The texts that come out are
// parts of the line, which has no spaces at its end.
#pragma once

#include "base/text.h"

// `-F` chooses the fields. The more of them a file has, the less is mistaken for a header.
enum header_style {
    STYLE_BARE,     // any of comm, ids and period; perhaps nothing
    STYLE_EVENT,    // an event
    STYLE_ID_EVENT, // ids, then an event
    STYLE_TIME,     // a time
};

struct script_header {
    struct text owner; // comm and ids
    struct text event; // without its colon
    struct text frame; // of a sample without a call chain
    struct text time_word;
    struct text detail; // what follows the event; or a record, from its name on
    uint64_t period, time;
    bool has_ids, has_period, has_time;
    bool is_record; // a PERF_RECORD_ line or a metric, which is no sample
};

// Fails if the line lacks what the style has, or is a frame of a call chain.
bool script_parse_header(struct text line, enum header_style style, struct script_header *header);

// Whether `line` is `earlier`, a header with that time word, at another time. Most headers are.
bool script_repeats_header(struct text line, struct text earlier, struct text time_word,
                           uint64_t *time);

struct script_owner {
    struct text comm, pid, tid;
};

struct script_owner script_split_owner(struct text owner, bool has_ids);

struct script_frame {
    uint64_t address;
    struct text symbol;  // empty if unknown
    struct text library; // empty if unknown
    uint64_t symbol_offset, library_offset;
    bool has_symbol_offset, has_library_offset;
    bool inlined;
};

bool script_parse_frame(struct text line, struct script_frame *frame);

// What -F +srcline prints below a frame.
struct script_place {
    struct text file; // empty if unknown
    uint32_t line;
    bool inlined;
};

bool script_parse_place(struct text line, struct script_place *place);
