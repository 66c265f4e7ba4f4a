// Finding a source file that may have moved since it was compiled or run.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

struct source_search {
    const string_vector *given; // --source-path: each DIR or OLD=NEW
    string_vector nearby;       // folders that nobody named; "" is the current one
    // Whether a part of the path is enough in those. A dependency's lib.rs is not the one nearby.
    bool guesses;
    struct text package_folder; // "com/acme/", for a JVM method
};

// Replaces `found` with the path of a regular file. The order is OLD=NEW, the given folders, the
// recorded path, and the nearby folders; among folders, the longest end of the path wins, after
// the places where a JVM project keeps its sources.
bool source_search_find(const struct source_search *search, struct text recorded,
                        struct buffer *found);
