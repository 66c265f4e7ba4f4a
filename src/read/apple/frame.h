// Frames and libraries as Apple's tools spell them.
#pragma once

#include "read/builder.h"

struct apple_frame {
    string_id name; // from apple_function_name; 0 if the file has only an address
    library_id library;
    uint64_t address; // from the library's base if `library` is set, else in the process
    string_id file;
    uint32_t line;
};

// 0 for `???` and for an address in place of a name.
string_id apple_function_name(struct builder *builder, struct text spelled);

// `path` and `uuid` may be empty.
library_id apple_add_library(struct builder *builder, struct text name, struct text path,
                             struct text uuid);

frame_id apple_add_frame(struct builder *builder, struct apple_frame frame);
