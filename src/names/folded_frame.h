// What the spelling of a frame in folded stacks means. The format has no escapes, so its writer
// needs this as much as its reader.
#pragma once

#include "model/profile.h"

struct folded_frame {
    bool is_address;
    uint64_t address;
    struct text name, file; // of a frame that is no address; the name may be mangled
    uint32_t line;
    uint16_t flags; // enum frame_flags
};

struct folded_frame folded_frame_parse(struct text spelled, bool is_austin);

// Whether a line that has this before its count is a comment all the same.
bool folded_stack_is_comment(struct text stack);
