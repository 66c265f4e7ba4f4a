// Which samples count, and what their stacks look like. A zeroed selection changes nothing.
#pragma once

#include "base/vector.h"

struct selection {
    // Samples. Every list that is not empty must be satisfied.
    string_vector threads; // any: part of a thread's name, or its id
    string_vector pids;    // any
    const char *binary;    // threads that ran the profile's main library, which this names
    string_vector focus;   // all: patterns that the stack holds
    string_vector ignore;  // none

    // Stacks, in this order. `no_inline` also goes before `focus` and `ignore`.
    bool no_inline;
    const char *root;
    string_vector hide, only_libraries, only_files;
    bool mine;
    bool collapse_recursion;
};
