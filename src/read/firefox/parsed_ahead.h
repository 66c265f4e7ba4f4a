// The threads of one of many small files, parsed on another core before the file's turn.
#pragma once

#include "read/firefox/document.h"

struct parsed_threads {
    uint64_t from, to; // the offsets of the value of `threads`
    VECTOR(struct firefox_holder) list;
};

// Sets the input's `prepared` to parsed_threads, unless the file has a fault, or they are many
// or need the builder. The parser's builder has only options.
void threads_parse_ahead(struct input *in, struct firefox_parser parser);
// Skips the value that comes next and returns its threads, if it is the one that was parsed. They
// stay the input's.
struct parsed_threads *threads_parsed_here(struct firefox_parser *parser);
